import type { Redacted } from '#lib/base/redact/mask.ts';
import type { Transaction } from './client.ts';
import { Prisma } from './generated/client.ts';

/**
 * Inserts rows that all have the same keys, as one JSON parameter.
 * Prisma's `createMany` compiles a new statement for each batch, which costs more than the insert does.
 */
export async function insertRows<Model extends Prisma.ModelName>(
  db: Transaction,
  model: Model,
  rows: Redacted<Partial<Prisma.TypeMap['model'][Model]['payload']['scalars']>>[],
): Promise<void> {
  if (!rows[0]) return;
  const table = Prisma.raw(`"${model}"`);
  const columns = Prisma.raw(`"${Object.keys(rows[0]).join('", "')}"`);
  await db.$executeRaw`INSERT INTO ${table} (${columns})
    SELECT ${columns} FROM json_populate_recordset(NULL::${table}, ${JSON.stringify(rows)}::json)`;
}
