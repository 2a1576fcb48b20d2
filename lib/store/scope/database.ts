import type { Database } from '#lib/store/db/client.ts';
import type { Prisma } from '#lib/store/db/generated/client.ts';
import { checksIn } from './checks.ts';
import { connectionsIn } from './connections.ts';
import { auditEntriesIn, incidentsIn, ownersIn } from './queries.ts';
import type { Scope } from './scope.ts';

/** The database as one reader sees it. */
export type ScopedDatabase = Database & { $scope: Scope };

type Where<Model extends Prisma.ModelName> =
  Prisma.TypeMap['model'][Model]['operations']['findMany']['args']['where'];

type Conditions = {
  [Model in Prisma.ModelName]?: (scope: Scope, db: Database) => Where<Model> | Promise<Where<Model>>;
};

const ofIncident = (scope: Scope): { incident: Prisma.IncidentWhereInput } => ({
  incident: incidentsIn(scope),
});

/** A table that is not here cannot be read for a request. */
const CONDITIONS: Conditions = {
  AuditEntry: auditEntriesIn,
  Check: checksIn,
  Connection: connectionsIn,
  InboxEntry: ofIncident,
  Incident: incidentsIn,
  Owner: ownersIn,
  Plan: ofIncident,
  TimelineEvent: ofIncident,
};

const READS = /^(find|count|aggregate|groupBy)/;

/** Adds the scope to every read, and refuses writes, which are acts. SQL passes as it is, and needs `inScope`. */
export function scoped(db: Database, scope: Scope): ScopedDatabase {
  const extended: unknown = db.$extends({
    client: { $scope: scope },
    query: {
      $allModels: {
        async $allOperations({ model, operation, args, query }) {
          const condition = CONDITIONS[model];
          if (!condition || !READS.test(operation))
            throw new Error(`${model}.${operation} has no scope, so a request cannot use it.`);
          if (scope === 'all') return query(args);
          const where: { AND?: unknown } = ('where' in args && args.where) || {};
          const AND = [where.AND ?? [], await condition(scope, db)].flat();
          return query({ ...args, where: { ...where, AND } } as typeof args);
        },
      },
    },
  });
  // An extension of queries changes no result, but Prisma gives it a type of its own.
  return extended as ScopedDatabase;
}
