import { LRUCache } from 'lru-cache';
import { Problem } from '#lib/base/errors/problem.ts';
import { type KubeObject, type ObjectRef, refKey } from '#lib/base/kube/object.ts';
import type { Cluster } from '#lib/clients/cluster/types.ts';
import type { ReadObject } from '#lib/owners/types.ts';

/** Many owners refer to one source. One that Thaw may not read must not hide their failures. */
export function cachedReader(cluster: Cluster): ReadObject {
  const cache = new LRUCache<string, Promise<KubeObject | null>, ObjectRef>({
    max: 500,
    ttl: 15_000,
    memoMethod: (_key, _stale, { context }) =>
      cluster.get(context).catch((error: unknown) => {
        if (error instanceof Problem && (error.kind === 'forbidden' || error.kind === 'not-found'))
          return null;
        throw error;
      }),
  });
  return (ref) => cache.memo(refKey(ref), { context: ref });
}
