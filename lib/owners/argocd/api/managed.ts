import { z } from 'zod';
import { type KubeObject, kubeObjectSchema, type ObjectRef } from '#lib/base/kube/object.ts';
import type { ArgocdApi } from './client.ts';

/** One object of an Application, as Argo CD last compared it. It masks Secret values, equal ones alike. */
export interface Managed {
  ref: ObjectRef;
  desired: KubeObject | null;
  live: KubeObject | null;
}

const stateSchema = z
  .string()
  .default('null')
  .transform((text): unknown => JSON.parse(text))
  .pipe(kubeObjectSchema.nullable());

const managedSchema = z.object({
  items: z
    .array(
      z.object({
        group: z.string().default(''),
        kind: z.string(),
        namespace: z.string().optional(),
        name: z.string(),
        targetState: stateSchema,
        liveState: stateSchema,
      }),
    )
    .nullish(),
});

export async function managedObjects(api: ArgocdApi, { metadata }: KubeObject): Promise<Managed[]> {
  const path = `applications/${encodeURIComponent(metadata.name)}/managed-resources`;
  const { items } = await api.get(path, managedSchema, { appNamespace: metadata.namespace });
  return (items ?? []).map(({ group, kind, namespace, name, targetState, liveState }) => ({
    ref: { group, kind, namespace: namespace || null, name },
    desired: targetState,
    live: liveState,
  }));
}
