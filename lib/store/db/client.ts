import { PrismaPg } from '@prisma/adapter-pg';
import { Pool } from 'pg';
import { log } from '#lib/base/log/log.ts';
import { type Prisma, PrismaClient } from './generated/client.ts';

export type Database = PrismaClient;
export type Transaction = Prisma.TransactionClient;

export function createPool(connectionString: string, max: number): Pool {
  const pool = new Pool({
    connectionString,
    max,
    connectionTimeoutMillis: 30_000,
    // A frozen replica must not hold the audit lock for ever.
    idle_in_transaction_session_timeout: 60_000,
  });
  pool.on('error', (error) => log.warn({ error: error.message }, 'Lost an idle database connection'));
  // A connection in use fails its next query too, and that is where the failure is handled.
  pool.on('connect', (client) => client.on('error', () => {}));
  return pool;
}

export function createDatabase(pool: Pool): Database {
  return new PrismaClient({
    adapter: new PrismaPg(pool),
    transactionOptions: { maxWait: 30_000, timeout: 60_000 },
  });
}
