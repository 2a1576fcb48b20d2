import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from 'pg';
import { expect, test } from 'vitest';
import { startPrivatePostgres } from './private-postgres.ts';

async function query(url, sql) {
  const client = new Client(url);
  await client.connect();
  return client.query(sql).finally(() => client.end());
}

test('it listens on a private socket only, is shared while it runs, and keeps its data through a kill -9', async () => {
  const root = mkdtempSync(join(tmpdir(), 'thaw-db-'));
  const dataDir = join(root, `a folder's name that is too long for a socket ${'x'.repeat(100)}`);
  const first = await startPrivatePostgres(dataDir);
  expect((await query(first.url, 'SHOW listen_addresses')).rows).toEqual([{ listen_addresses: '' }]);
  expect(statSync(new URL(first.url).searchParams.get('host')).mode & 0o077).toBe(0);
  await query(first.url, 'CREATE TABLE kept AS SELECT 7 AS n');
  expect((await startPrivatePostgres(dataDir)).url).toBe(first.url);

  process.kill(
    Number.parseInt(readFileSync(join(dataDir, 'postgres/data/postmaster.pid'), 'utf8')),
    'SIGKILL',
  );
  await expect
    .poll(() =>
      query(first.url, 'SELECT 1').then(
        () => 'up',
        () => 'down',
      ),
    )
    .toBe('down');
  const second = await startPrivatePostgres(dataDir);
  expect((await query(second.url, 'SELECT n FROM kept')).rows).toEqual([{ n: 7 }]);

  await second.release();
  await first.release();
  await expect(query(second.url, 'SELECT 1')).rejects.toThrow();
  rmSync(root, { recursive: true });
});
