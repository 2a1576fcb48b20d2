import type { Database } from '#lib/store/db/client.ts';
import { Prisma } from '#lib/store/db/generated/client.ts';
import { CHANGE_REQUEST } from '#lib/store/incidents/rows.ts';
import { ownersIn } from '#lib/store/scope/queries.ts';
import type { Scope } from '#lib/store/scope/scope.ts';
import { countPrevented } from '#lib/workflows/checks/server/prevented.ts';
import { where } from '#lib/workflows/triage/filter.ts';

const DAY_MS = 86_400_000;
const RANKED = 8;

interface Timing {
  opened: number;
  resolved: number;
  /** From opening to resolution, of those that were resolved. */
  medianSeconds: number | null;
}

export interface Overview extends Timing {
  open: number;
  p90Seconds: number | null;
  prevented: number;
  /** Equal stretches of the period. `open` is the number at a stretch's end. */
  series: (Timing & { until: string; open: number })[];
  fields: Hurt[];
  charts: Hurt[];
  remedies: { remedy: string; title: string; held: number; returned: number; abandoned: number }[];
}

export interface Hurt {
  name: string;
  kind: string | null;
  incidents: number;
  /** For how long they were open within the period, together. */
  stuckSeconds: number;
}

/** The failures of the last `days`. A change that someone asked for is no failure, and is left out. */
export async function overviewOf(db: Database, scopes: Scope[], days: number): Promise<Overview> {
  const now = new Date();
  const since = new Date(now.getTime() - days * DAY_MS);
  const visible = Prisma.sql`(
    SELECT id, kind, chart, paths FROM "InboxEntry"
    WHERE ${where({ scopes })} AND id NOT IN (SELECT id FROM "Incident" WHERE "reportedCause" = ${CHANGE_REQUEST})
  ) visible`;
  const episodes = Prisma.sql`(
    SELECT kind, chart, paths, "openedAt", "closedAt",
      CASE WHEN resolved THEN extract(epoch FROM "closedAt" - "openedAt")::float8 END AS seconds,
      extract(epoch FROM coalesce("closedAt", ${now}) - greatest("openedAt", ${since}))::float8 AS stuck
    FROM "Episode" JOIN ${visible} ON visible.id = "incidentId"
    WHERE "closedAt" IS NULL OR "closedAt" > ${since}
  ) episodes`;
  const hurting = (name: Prisma.Sql, kind: Prisma.Sql): Promise<Hurt[]> => db.$queryRaw`
    SELECT name, ${kind} AS kind, count(*)::int AS incidents, sum(stuck) AS "stuckSeconds"
    FROM ${episodes}, unnest(${name}) name WHERE name IS NOT NULL
    GROUP BY 1, 2 ORDER BY 3 DESC, 4 DESC, 1 LIMIT ${RANKED}`;

  // One after another: a page of figures must not take the inbox's connections.
  const [totals] = await db.$queryRaw<[Timing & Pick<Overview, 'open' | 'p90Seconds'>]>`
    SELECT count(*) FILTER (WHERE "closedAt" IS NULL)::int AS open,
      count(*) FILTER (WHERE "openedAt" > ${since})::int AS opened, count(seconds)::int AS resolved,
      percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds) AS "medianSeconds",
      percentile_cont(0.9) WITHIN GROUP (ORDER BY seconds) AS "p90Seconds"
    FROM ${episodes}`;
  return {
    ...totals,
    prevented: await countPrevented(db, { since, owners: { AND: scopes.map(ownersIn) } }),
    series: await seriesOf(db, episodes, since, days),
    fields: await hurting(Prisma.sql`paths`, Prisma.sql`kind`),
    charts: await hurting(Prisma.sql`ARRAY[chart]`, Prisma.sql`NULL::text`),
    remedies: await db.$queryRaw`
      SELECT remedy, max(title) AS title,
        count(*) FILTER (WHERE plan.status = 'done' AND "openedAt" <= "createdAt")::int AS held,
        count(*) FILTER (WHERE plan.status = 'done' AND "openedAt" > "createdAt")::int AS returned,
        count(*) FILTER (WHERE plan.status = 'abandoned')::int AS abandoned
      FROM "Plan" plan JOIN ${visible} ON visible.id = "incidentId" JOIN "Incident" incident ON incident.id = visible.id
      WHERE plan.status IN ('done', 'abandoned') AND "openedBy" IS NOT NULL AND "progressedAt" > ${since}
      GROUP BY 1 ORDER BY count(*) DESC, 1`,
  };
}

async function seriesOf(
  db: Database,
  episodes: Prisma.Sql,
  since: Date,
  days: number,
): Promise<Overview['series']> {
  const length = days === 1 ? 24 : days < 14 ? days * 4 : Math.min(days, 90);
  const stepMs = (days * DAY_MS) / length;
  // Stretch 0 holds whatever came before the period.
  const rows = await db.$queryRaw<(Timing & { stretch: number; closed: number })[]>`
    SELECT least(${length}::int, greatest(0, ceil(extract(epoch FROM at - ${since}) * 1000 / ${stepMs}::float8)))::int AS stretch,
      count(*) FILTER (WHERE opens)::int AS opened, count(*) FILTER (WHERE NOT opens)::int AS closed,
      count(took)::int AS resolved, percentile_cont(0.5) WITHIN GROUP (ORDER BY took) AS "medianSeconds"
    FROM ${episodes}, LATERAL (VALUES ("openedAt", true, NULL), ("closedAt", false, seconds)) turns (at, opens, took)
    WHERE at IS NOT NULL GROUP BY 1`;
  const byStretch = new Map(rows.map((row) => [row.stretch, row]));
  let open = byStretch.get(0)?.opened ?? 0;
  return Array.from({ length }, (_, index) => {
    const { opened = 0, closed = 0, resolved = 0, medianSeconds = null } = byStretch.get(index + 1) ?? {};
    open += opened - closed;
    const until = new Date(since.getTime() + (index + 1) * stepMs).toISOString();
    return { until, open, opened, resolved, medianSeconds };
  });
}
