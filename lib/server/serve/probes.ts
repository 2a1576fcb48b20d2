import { Hono } from 'hono';
import pTimeout from 'p-timeout';
import { Problem } from '#lib/base/errors/problem.ts';
import { problemResponse } from '#lib/server/api/problem.ts';
import { COUNT_WORKERS } from '#lib/store/db/leases.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { createMetrics } from './metrics.ts';

const DATABASE_PATIENCE_MS = 3000;

/** What Kubernetes and Prometheus ask. They address a pod by its IP and have no token, so nothing here names a tenant. */
export function createProbes({ db }: Pick<Runtime, 'db'>, { needsWorker }: { needsWorker: boolean }): Hono {
  async function countWorkers(): Promise<number> {
    try {
      const counting = db.$queryRawUnsafe<{ workers: number }[]>(COUNT_WORKERS);
      return (await pTimeout(counting, { milliseconds: DATABASE_PATIENCE_MS }))[0]?.workers ?? 0;
    } catch {
      throw new Problem('unavailable', 'The database does not answer. Check Postgres.');
    }
  }

  const metrics = createMetrics(db, countWorkers);
  return new Hono()
    .onError(problemResponse)
    .get('/healthz', (http) => http.text('ok'))
    .get('/readyz', async (http) => {
      if ((await countWorkers()) === 0 && needsWorker) {
        throw new Problem('unavailable', "No worker is running, so nothing is watched. See Thaw's log.");
      }
      return http.text('ok');
    })
    .get('/metrics', async (http) =>
      http.body(await metrics.metrics(), 200, { 'content-type': metrics.contentType }),
    );
}
