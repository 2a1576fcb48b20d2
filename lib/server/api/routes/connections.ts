import type { Database } from '#lib/store/db/client.ts';
import type { Connection } from '#lib/store/db/generated/client.ts';
import { ownersIn } from '#lib/store/scope/queries.ts';
import { covers, type Scope, touchesCluster } from '#lib/store/scope/scope.ts';
import { sliceOf } from '../paging.ts';
import { type Route, route } from '../route.ts';
import { connectionSchema } from '../schemas/connection.ts';
import { listSchema, pageQuerySchema } from '../schemas/list.ts';

/** A team depends on the forges, on the clusters of its scope, and on wherever its owners are kept. */
async function visibleConnections(db: Database, scope: Scope): Promise<Connection[]> {
  const connections = await db.connection.findMany({ orderBy: { id: 'asc' } });
  if (scope === 'all') return connections;
  const homes = await db.owner.groupBy({ by: ['cluster', 'namespace'], where: ownersIn(scope) });
  return connections.filter(({ id, type, cluster }) => {
    if (type === 'alerts') return false;
    if (cluster === null) return scope.length > 0;
    // The id of a watch ends in its namespace, if it has one.
    const namespace = type === 'watch' ? id.slice(id.lastIndexOf('/') + 1) : '';
    if (homes.some((home) => home.cluster === cluster && (!namespace || home.namespace === namespace)))
      return true;
    return namespace ? covers(scope, { cluster, namespace, project: null }) : touchesCluster(scope, cluster);
  });
}

export const connectionRoutes: Route[] = [
  route(
    {
      method: 'get',
      path: '/connections',
      summary: 'List what Thaw can reach, and what is wrong',
      role: 'viewer',
      query: pageQuerySchema,
      response: listSchema(connectionSchema),
    },
    async ({ runtime, principal, query }) => {
      const connections = await visibleConnections(runtime.db, principal.scope);
      return sliceOf(
        connections.map((one) => ({ ...one, since: one.since.toISOString() })),
        query,
      );
    },
  ),
];
