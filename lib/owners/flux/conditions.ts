import { z } from 'zod';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { getAt } from '#lib/base/kube/path.ts';
import { listAt, numberAt } from '#lib/base/kube/read.ts';

const conditionSchema = z.object({
  type: z.string(),
  status: z.string(),
  reason: z.string().catch(''),
  message: z.string().catch(''),
  observedGeneration: z.number().optional().catch(undefined),
});

export type Condition = z.infer<typeof conditionSchema>;

export function conditionOf(object: KubeObject, type: string): Condition | undefined {
  return listAt(object, 'status', 'conditions')
    .map((condition) => conditionSchema.safeParse(condition).data)
    .find((condition) => condition?.type === type);
}

/** Whether Flux reports success for the spec as it is now. */
export function isReady(object: KubeObject): boolean {
  const ready = conditionOf(object, 'Ready');
  const generation = numberAt(object, 'metadata', 'generation') ?? 0;
  return ready?.status === 'True' && (ready.observedGeneration ?? generation) >= generation;
}

export function isSuspended(object: KubeObject): boolean {
  return getAt(object, ['spec', 'suspend']) === true;
}

/** A command of the Flux CLI for this Kustomization or HelmRelease. */
export function fluxCommand(verb: 'reconcile' | 'resume', { kind, metadata }: KubeObject): string {
  return `flux ${verb} ${kind.toLowerCase()} ${metadata.name} --namespace ${metadata.namespace}`;
}

/** What keeps Flux from acting on a new commit, for the reasons that all its kinds share. */
export function heldBack(object: KubeObject): string | null {
  if (isSuspended(object)) return `This ${object.kind} is suspended. Run: ${fluxCommand('resume', object)}`;
  const ready = conditionOf(object, 'Ready');
  return ready?.reason === 'DependencyNotReady' ? `Flux is waiting: ${ready.message}` : null;
}
