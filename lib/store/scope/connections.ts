import type { Database } from '#lib/store/db/client.ts';
import type { Prisma } from '#lib/store/db/generated/client.ts';
import { ownersIn } from './queries.ts';
import { covers, type Scope, touchesCluster } from './scope.ts';

/** A team depends on the forges, on the clusters of its scope, and on wherever its owners are kept. */
export async function connectionsIn(scope: Scope, db: Database): Promise<Prisma.ConnectionWhereInput> {
  const connections = await db.connection.findMany();
  const homes = await db.owner.groupBy({ by: ['cluster', 'namespace'], where: ownersIn(scope) });
  const seen = connections.filter(({ id, type, cluster }) => {
    if (type === 'alerts') return false;
    if (cluster === null) return scope === 'all' || scope.length > 0;
    // The id of a watch ends in its namespace, if it has one.
    const namespace = type === 'watch' ? id.slice(id.lastIndexOf('/') + 1) : '';
    if (homes.some((home) => home.cluster === cluster && (!namespace || home.namespace === namespace)))
      return true;
    return namespace ? covers(scope, { cluster, namespace, project: null }) : touchesCluster(scope, cluster);
  });
  return { id: { in: seen.map(({ id }) => id) } };
}
