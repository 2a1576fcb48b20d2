import type { Database } from '#lib/store/db/client.ts';
import { Prisma } from '#lib/store/db/generated/client.ts';
import { type ListedIncident, UNRESOLVED } from '#lib/store/incidents/rows.ts';
import type { Scope } from '#lib/store/scope/scope.ts';
import { inScope } from '#lib/store/scope/sql.ts';
import { conditionsOf, type Facet, FACETS, type InboxFilter, statusIn, where } from './filter.ts';

/** Where no kept count answers a filter, counting stops here, so that its cost does not grow with the inbox. */
const MOST_COUNTED = 1000;
const MOST_FACET_VALUES = 150;

/** The columns that each grain of InboxCount tells apart, the smallest first. */
const GRAINS: Record<string, string[]> = {
  status: [],
  ...Object.fromEntries(FACETS.map((facet) => [facet, [facet]])),
  place: ['cluster', 'namespace', 'project'],
};

const LISTED = Prisma.raw(
  `"${Object.keys(Prisma.IncidentScalarFieldEnum)
    .filter((column) => column !== 'offers')
    .join('", "')}"`,
);

interface Total {
  total: number;
  totalIsCapped: boolean;
}

/** Newest first, from behind `after`. */
export async function listIncidents(
  db: Database,
  filter: InboxFilter,
  take: number,
  after: [openedAt: string, id: string] | null,
): Promise<Total & { rows: ListedIncident[] }> {
  const counted = await countIncidents(db, filter);
  // Postgres guesses badly how rare a word is, and would walk the whole inbox by age to find a few.
  const areFew = !counted.totalIsCapped && counted.total <= MOST_COUNTED;
  const older = after
    ? Prisma.sql`("openedAt", id) < (${after[0]}::timestamptz, ${after[1]})`
    : Prisma.sql`true`;
  const rows = await db.$queryRaw<ListedIncident[]>`
    WITH matching AS ${Prisma.raw(areFew ? '' : 'NOT')} MATERIALIZED (SELECT id, "openedAt" FROM "InboxEntry" WHERE ${where(filter)}),
    page AS (SELECT id FROM matching WHERE ${older} ORDER BY "openedAt" DESC, id DESC LIMIT ${take})
    SELECT ${LISTED}, (SELECT to_jsonb(owner) - 'goneAt' FROM "Owner" owner WHERE owner.id = "ownerId") AS owner
    FROM "Incident" WHERE id = ANY(ARRAY(SELECT id FROM page)) ORDER BY "openedAt" DESC, id DESC`;
  return { ...counted, rows };
}

async function countIncidents(db: Database, filter: InboxFilter): Promise<Total> {
  const needed = conditionsOf(filter).flatMap(({ columns }) => columns);
  const grain = Object.keys(GRAINS).find((name) => needed.every((column) => GRAINS[name]?.includes(column)));
  const [{ total }] = await db.$queryRaw<[{ total: number }]>(
    grain
      ? Prisma.sql`SELECT coalesce(sum(count), 0)::int AS total FROM "InboxCount" WHERE grain = ${grain} AND ${where(filter)}`
      : Prisma.sql`WITH matching AS MATERIALIZED (SELECT FROM "InboxEntry" WHERE ${where(filter)})
          SELECT count(*)::int AS total FROM (SELECT FROM matching LIMIT ${MOST_COUNTED + 1}) first_ones`,
  );
  const totalIsCapped = !grain && total > MOST_COUNTED;
  return { total: totalIsCapped ? MOST_COUNTED : total, totalIsCapped };
}

export interface FacetValue {
  facet: Facet;
  value: string;
  count: number;
}

/** The commonest values of each facet among the incidents that match. */
export function listFacetValues(db: Database, filter: InboxFilter): Promise<FacetValue[]> {
  const pairs = FACETS.map((facet) => Prisma.raw(`('${facet}', ${facet} COLLATE "C")`));
  return db.$queryRaw`
    SELECT facet, value, count FROM (
      SELECT facet, value, count(*)::int, row_number() OVER (PARTITION BY facet ORDER BY count(*) DESC, value) AS rank
      FROM "InboxEntry", LATERAL (VALUES ${Prisma.join(pairs)}) pairs (facet, value)
      WHERE ${where(filter)} AND value IS NOT NULL GROUP BY facet, value
    ) ranked WHERE rank <= ${MOST_FACET_VALUES} ORDER BY facet, rank`;
}

export interface RootCause {
  id: string;
  /** How many incidents in the scope have it, and are unresolved. */
  unresolved: number;
}

/** By incident, for those whose origin is known. */
export async function rootCausesOf(
  db: Database,
  scope: Scope,
  ids: string[],
): Promise<Map<string, RootCause>> {
  const rows = await db.$queryRaw<(RootCause & { incidentIds: string[] })[]>`
    SELECT cause_id AS id, "incidentIds", (
      SELECT count(*)::int FROM "InboxEntry" WHERE "rootCause" = cause_id AND ${statusIn(UNRESOLVED)} AND ${inScope(scope)}
    ) AS unresolved
    FROM (
      SELECT "rootCause" AS cause_id, array_agg(id) AS "incidentIds" FROM "InboxEntry"
      WHERE id = ANY(${ids}) AND "rootCause" IS NOT NULL GROUP BY 1
    ) causes`;
  return new Map(rows.flatMap(({ incidentIds, ...cause }) => incidentIds.map((id) => [id, cause] as const)));
}
