import type { Prisma } from '#lib/store/db/generated/client.ts';
import type { Scope } from './scope.ts';

// Prisma drops an empty OR inside an AND, which would show everything to someone with no scope.
const NOTHING = { in: [] };

/** These three agree with `covers`. `scoped` adds them for a request; an act puts one in an `AND` beside its own conditions. */
export function incidentsIn(scope: Scope): Prisma.IncidentWhereInput {
  if (scope === 'all') return {};
  if (scope.length === 0) return { id: NOTHING };
  return {
    OR: scope.map(({ cluster, namespace, project }) => ({
      cluster: like(cluster),
      ...(project && { owner: { project: like(project) } }),
      ...(namespace && {
        OR: [{ namespace: like(namespace) }, { namespace: null, owner: { toNamespace: like(namespace) } }],
      }),
    })),
  };
}

export function ownersIn(scope: Scope): Prisma.OwnerWhereInput {
  if (scope === 'all') return {};
  if (scope.length === 0) return { id: NOTHING };
  return {
    OR: scope.map(({ cluster, namespace, project }) => ({
      toCluster: like(cluster),
      project: like(project),
      ...(namespace && {
        OR: [{ toNamespace: like(namespace) }, { toNamespace: null, namespace: like(namespace) }],
      }),
    })),
  };
}

export function auditEntriesIn(scope: Scope): Prisma.AuditEntryWhereInput {
  if (scope === 'all') return {};
  if (scope.length === 0) return { sequence: NOTHING };
  return {
    OR: scope.map(({ cluster, namespace, project }) => ({
      cluster: like(cluster),
      namespace: like(namespace),
      project: like(project),
    })),
  };
}

function like(pattern: string | undefined): { equals: string } | { startsWith: string } | undefined {
  if (pattern === undefined) return undefined;
  return pattern.endsWith('*') ? { startsWith: escapeLike(pattern.slice(0, -1)) } : { equals: pattern };
}

/** Prisma hands the text of `contains` and `startsWith` to LIKE as it is. */
export function escapeLike(text: string): string {
  return text.replace(/[\\%_]/g, '\\$&');
}
