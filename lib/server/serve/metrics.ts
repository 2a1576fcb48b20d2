import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { Database } from '#lib/store/db/client.ts';

type Sample = { value: number } & Record<string, string | number>;

/** All are read from the database, so every replica gives the same. */
const GAUGES = {
  thaw_incidents: {
    help: 'Unresolved incidents',
    labelNames: ['status', 'cause'],
    sql: `SELECT status::text, cause, count(*)::int AS value FROM "Incident"
      WHERE status IN ('open', 'acknowledged', 'fixing', 'verifying') GROUP BY 1, 2`,
  },
  thaw_plans_open: {
    help: 'Plans under way, and whether they have a problem that needs a person',
    labelNames: ['stuck'],
    sql: `SELECT (problem IS NOT NULL)::text AS stuck, count(*)::int AS value FROM "Plan" WHERE "followAt" IS NOT NULL GROUP BY 1`,
  },
  thaw_owners: {
    help: 'Owners that Thaw sees',
    labelNames: ['tool'],
    sql: `SELECT tool, count(*)::int AS value FROM "Owner" WHERE "goneAt" IS NULL GROUP BY 1`,
  },
  thaw_connections: {
    help: 'Clusters, watches and forges',
    labelNames: ['type', 'state'],
    sql: `SELECT type, state, count(*)::int AS value FROM "Connection" GROUP BY 1, 2`,
  },
  thaw_jobs_waiting: {
    help: 'Jobs that no worker has taken yet',
    labelNames: ['queue'],
    sql: `SELECT name AS queue, count(*)::int AS value FROM pgboss.job WHERE state < 'active' GROUP BY 1`,
  },
  thaw_job_wait_seconds: {
    help: 'How long the oldest job that is due has waited',
    labelNames: ['queue'],
    sql: `SELECT name AS queue, extract(epoch FROM now() - min(start_after))::float8 AS value FROM pgboss.job
      WHERE state < 'active' AND start_after <= now() GROUP BY 1`,
  },
};

export function createMetrics(db: Database, countWorkers: () => Promise<number>): Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });

  function addGauge(name: string, help: string, labelNames: string[], read: () => Promise<Sample[]>): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames,
      registers: [registry],
      async collect() {
        const samples = await read();
        gauge.reset();
        for (const { value, ...labels } of samples) gauge.set(labels, value);
      },
    });
  }

  addGauge('thaw_workers', 'Worker replicas that hold a connection', [], async () => [
    { value: await countWorkers() },
  ]);
  for (const [name, { help, labelNames, sql }] of Object.entries(GAUGES)) {
    addGauge(name, help, labelNames, () => db.$queryRawUnsafe<Sample[]>(sql));
  }
  return registry;
}
