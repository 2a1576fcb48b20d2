import { type KubeObject, type ObjectRef, refKey, refOf } from '#lib/base/kube/object.ts';
import type { Affected } from './types.ts';

export type Manages = (cluster: string, object: KubeObject) => boolean;

/** What the affected owners manage between them today, so that an object may move from one to another. */
export function managedBy(affected: Affected[]): Manages {
  const keys = new Set(
    affected.flatMap((one) => objectsOf(one).map((ref) => `${one.live.destination?.name} ${refKey(ref)}`)),
  );
  return (cluster, object) => keys.has(`${cluster} ${refKey(refOf(object))}`);
}

function objectsOf({ live, before }: Affected): ObjectRef[] {
  if (before) return before.objects.map(refOf);
  const { state } = live.tool.observe(live.object);
  return state.type === 'failing' ? state.inventory : [];
}
