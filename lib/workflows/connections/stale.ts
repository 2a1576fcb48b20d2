import type { OwnerId } from '#lib/owners/types.ts';
import type { Database } from '#lib/store/db/client.ts';

/** The id of the connection through which owners are seen. Without a namespace, the cluster-wide one. */
export function watchConnectionId(cluster: string, kind: string, namespace?: string | null): string {
  return `watch/${cluster}/${kind}/${namespace ?? ''}`;
}

/** Tells whether what is stored of an owner may be out of date, because it cannot be watched now. */
export async function staleness(db: Database): Promise<(owner: OwnerId) => boolean> {
  const failed = await db.$queryRaw<{ id: string }[]>`SELECT id FROM "Connection" WHERE state = 'failed'`;
  const ids = new Set(failed.map(({ id }) => id));
  return ({ cluster, kind, namespace }) =>
    ids.has(`cluster/${cluster}`) ||
    ids.has(watchConnectionId(cluster, kind)) ||
    ids.has(watchConnectionId(cluster, kind, namespace));
}
