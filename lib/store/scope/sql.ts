import { Prisma } from '#lib/store/db/generated/client.ts';
import { escapeLike } from './queries.ts';
import type { Scope } from './scope.ts';

export const PLACE = ['cluster', 'namespace', 'project'] as const;

/** `covers`, over a table that has the columns of `PLACE`. */
export function inScope(scope: Scope): Prisma.Sql {
  if (scope === 'all') return Prisma.sql`true`;
  const rules = scope.map((rule) => allOf(PLACE.flatMap((column) => matching(column, rule[column]))));
  return Prisma.join([Prisma.sql`false`, ...rules], ' OR ', '(', ')');
}

function matching(column: (typeof PLACE)[number], pattern: string | undefined): Prisma.Sql[] {
  if (pattern === undefined) return [];
  if (!pattern.endsWith('*')) return [Prisma.sql`${Prisma.raw(column)} = ${pattern}`];
  return [Prisma.sql`${Prisma.raw(column)} LIKE ${`${escapeLike(pattern.slice(0, -1))}%`}`];
}

export function allOf(parts: Prisma.Sql[]): Prisma.Sql {
  return Prisma.join([Prisma.sql`true`, ...parts], ' AND ', '(', ')');
}
