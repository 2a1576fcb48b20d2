import { ifReadable } from '#lib/base/errors/problem.ts';
import { type KubeObject, type ObjectRef, type ObjectType, refOf } from '#lib/base/kube/object.ts';
import type { LiveOwner, OwnerTool } from '../types.ts';
import { readOnce } from './data.ts';

export const KUSTOMIZE_TOOL = 'flux-kustomize';
export const KUSTOMIZATION: ObjectType = { group: 'kustomize.toolkit.fluxcd.io', kind: 'Kustomization' };

/** Flux labels what it applies with the Kustomization that did, which may be that very object. */
export function applierOf(object: KubeObject): ObjectRef | null {
  const { [`${KUSTOMIZATION.group}/name`]: name, [`${KUSTOMIZATION.group}/namespace`]: namespace } =
    object.metadata.labels ?? {};
  return name && namespace ? { ...KUSTOMIZATION, namespace, name } : null;
}

export async function definedBy({ id, object }: LiveOwner): ReturnType<OwnerTool['definedBy']> {
  const applier = applierOf(object);
  if (!applier) return null;
  const { kind, namespace, name } = applier;
  const parent = { tool: KUSTOMIZE_TOOL, cluster: id.cluster, kind, namespace, name };
  return { parent, definition: refOf(object), prefix: [] };
}

export async function parentOf(owner: LiveOwner): Promise<KubeObject | null> {
  const applier = applierOf(owner.object);
  return applier && ifReadable(readOnce(owner, applier));
}
