import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { migrate } from './migrate.ts';
import { startPrivatePostgres } from './private-postgres.ts';

/** A real, migrated Postgres of a test's own. */
export async function startTestDatabase(): Promise<{ url: string; dataDir: string; stop(): Promise<void> }> {
  const dataDir = await mkdtemp(join(tmpdir(), 'thaw-db-'));
  const postgres = await startPrivatePostgres(dataDir);
  await migrate(postgres.url);
  return {
    url: postgres.url,
    dataDir,
    async stop() {
      await postgres.release();
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}
