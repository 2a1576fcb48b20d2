import type { Environment } from '#lib/base/config/environment.ts';
import { migrate } from './migrate.ts';
import { type Postgres, startPrivatePostgres } from './private-postgres.ts';

/** The outside Postgres or the private one, migrated. */
export async function openPostgres({ databaseUrl, dataDir }: Environment): Promise<Postgres> {
  const postgres = databaseUrl
    ? { url: databaseUrl, revive: async () => {}, release: async () => {} }
    : await startPrivatePostgres(dataDir);
  try {
    await migrate(postgres.url);
  } catch (error) {
    await postgres.release();
    throw error;
  }
  return postgres;
}
