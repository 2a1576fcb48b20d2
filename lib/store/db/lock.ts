import type { Pool, PoolClient } from 'pg';

/** Runs `work` while no other process does so for `key`. A process that dies lets go with its connection. */
export async function withLock<Result>(
  pool: Pool,
  key: string,
  work: (client: PoolClient) => Promise<Result>,
): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query('SELECT pg_advisory_lock(hashtextextended($1, 0))', [key]);
    return await work(client);
  } finally {
    await client.query('SELECT pg_advisory_unlock_all()').then(
      () => client.release(),
      (error: Error) => client.release(error),
    );
  }
}
