import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pluralize from 'pluralize';
import { loadEnvironment } from '#lib/base/config/environment.ts';
import { messageOf, Problem } from '#lib/base/errors/problem.ts';
import { redactText } from '#lib/base/redact/text.ts';
import { type Verification, verifyChain } from '#lib/store/audit/verify.ts';
import { createDatabase, createPool } from '#lib/store/db/client.ts';
import { type Postgres, startPrivatePostgres } from '#lib/store/db/private-postgres.ts';

export interface VerifyFlags {
  expect?: string;
  json?: boolean;
}

/** Gives the exit code. */
export async function verify(flags: VerifyFlags): Promise<number> {
  const postgres = await existingPostgres();
  const pool = createPool(postgres.url, 1);
  try {
    const result = await verifyChain(createDatabase(pool), flags.expect);
    const intact = result.faultCount === 0;
    console.log(flags.json ? JSON.stringify({ intact, ...result }) : describe(result));
    return intact ? 0 : 1;
  } catch (error) {
    const reason = redactText(messageOf(error).trim().split('\n').at(-1) ?? '');
    throw new Problem(
      'unavailable',
      `The audit log cannot be read. Point DATABASE_URL at Thaw's database. ${reason}`,
    );
  } finally {
    await pool.end();
    await postgres.release();
  }
}

/** It neither makes nor migrates a database: an empty one in the wrong place would verify. */
async function existingPostgres(): Promise<Pick<Postgres, 'url' | 'release'>> {
  const { databaseUrl, dataDir } = loadEnvironment();
  if (databaseUrl) return { url: databaseUrl, release: async () => {} };
  if (existsSync(join(dataDir, 'postgres'))) return startPrivatePostgres(dataDir);
  throw new Problem(
    'not-found',
    `There is no database in ${dataDir}. Set THAW_DATA_DIR or DATABASE_URL as for thaw serve.`,
  );
}

function describe({ entries, head, faults, faultCount }: Verification): string {
  const size = pluralize('entry', entries, true);
  if (faultCount > 0) {
    const more = faultCount > faults.length ? [`... and ${faultCount - faults.length} more.`] : [];
    return [
      ...faults,
      ...more,
      `The audit log is not intact: ${pluralize('fault', faultCount, true)} in ${size}.`,
    ].join('\n');
  }
  if (entries === 0) return 'The audit log is empty.';
  return `The audit log is intact: ${size}.\nKeep this hash apart from the database, for --expect: ${head.hash}`;
}
