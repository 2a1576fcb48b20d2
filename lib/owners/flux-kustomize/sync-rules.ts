import type { KubeObject } from '#lib/base/kube/object.ts';
import { inventoryOf } from '../flux/inventory.ts';
import type { SyncRules, SyncTask } from '../sync-rules.ts';
import { hasMarker, markerKey } from './markers.ts';
import { specOf } from './spec.ts';

const DEFINITIONS = /^(?:CustomResourceDefinition|Namespace|ClusterRole)$/;

export function syncRules(owner: KubeObject): SyncRules {
  return {
    inventory: () => ({ objects: inventoryOf(owner) }),
    stages: (tasks) => tasks.map(stageOf),
    prunes: (live) =>
      specOf(owner).prune &&
      !hasMarker(live, markerKey('prune'), 'disabled') &&
      !hasMarker(live, markerKey('reconcile'), 'disabled') &&
      !hasMarker(live, markerKey('ssa'), 'Ignore'),
    pruneProtection: () => ({ [markerKey('prune')]: 'disabled' }),
    allOrNothing: true,
  };
}

/** A hook is in a Kustomization that this one depends on. */
function stageOf({ verb, object: { kind } }: SyncTask): number {
  if (verb !== 'apply') return verb === 'hook' ? 0 : 4;
  return DEFINITIONS.test(kind) ? 1 : kind.endsWith('Class') ? 2 : 3;
}
