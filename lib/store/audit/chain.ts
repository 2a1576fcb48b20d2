import { createHash } from 'node:crypto';
import { Problem } from '#lib/base/errors/problem.ts';
import type { Redacted } from '#lib/base/redact/mask.ts';
import { insertRows } from '#lib/store/db/bulk.ts';
import type { Transaction } from '#lib/store/db/client.ts';
import type { AuditEntry } from '#lib/store/db/generated/client.ts';

export type Link = Pick<AuditEntry, 'sequence' | 'hash'>;

export type NewAuditEntry = Omit<AuditEntry, 'sequence' | 'hash' | 'details'> & { details: object };

/** A stored format: the order of these values must never change. */
export function hashOf(entry: Omit<AuditEntry, 'hash'>, previousHash: string): string {
  const { sequence, at, actor, action, subject, text, details, incidentId, cluster, namespace, project } =
    entry;
  const values = [
    previousHash,
    sequence,
    at,
    actor,
    action,
    subject,
    text,
    details,
    incidentId,
    cluster,
    namespace,
    project,
  ];
  return createHash('sha256').update(JSON.stringify(values)).digest('hex');
}

export async function readHead(db: Transaction): Promise<Link | null> {
  const [head] = await db.$queryRaw<Link[]>`SELECT sequence, hash FROM "AuditHead"`;
  return head ?? null;
}

/** The caller holds the lock that `act` takes. */
export async function appendToChain(
  transaction: Transaction,
  entries: Redacted<NewAuditEntry>[],
): Promise<void> {
  if (entries.length === 0) return;
  // From the head and not the last row, so that entries cut from the end leave a gap for good.
  const head = await readHead(transaction);
  if (!head) {
    throw new Problem(
      'unavailable',
      'The audit log has lost its head, so nothing can be recorded. Restore the table AuditHead from a backup.',
    );
  }
  let { sequence, hash } = head;
  const data = entries.map((given) => {
    const entry = { ...given, details: JSON.stringify(given.details) };
    sequence += 1;
    hash = hashOf({ ...entry, sequence }, hash);
    return { ...entry, sequence, hash };
  });
  await insertRows(transaction, 'AuditEntry', data);
}
