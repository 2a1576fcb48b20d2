import type { Transaction } from '#lib/store/db/client.ts';
import type { AuditEntry, Prisma } from '#lib/store/db/generated/client.ts';

const BATCH = 500;
/** Replicas stamp entries with their own clocks, which are taken to agree within this. */
const CLOCK_SLACK_MS = 3_600_000;

/** Oldest first, a batch in memory at a time. */
export async function* readEntries(
  db: Transaction,
  where: Prisma.AuditEntryWhereInput,
): AsyncGenerator<AuditEntry[]> {
  let after: number | undefined;
  do {
    const batch = await db.auditEntry.findMany({
      where: { AND: where, sequence: { gt: after } },
      orderBy: { sequence: 'asc' },
      take: BATCH,
    });
    yield batch;
    after = batch[BATCH - 1]?.sequence;
  } while (after !== undefined);
}

/** A span of time, with the sequences around it: a list in that order would otherwise scan its way there. */
export async function during(
  db: Transaction,
  since?: Date,
  until?: Date,
): Promise<Prisma.AuditEntryWhereInput> {
  const nearest = (
    at: Prisma.DateTimeFilter,
    order: Prisma.SortOrder,
  ): Promise<{ sequence: number } | null> =>
    db.auditEntry.findFirst({ where: { at }, orderBy: { at: order }, select: { sequence: true } });
  const [before, after] = await Promise.all([
    since && nearest({ lt: new Date(since.getTime() - CLOCK_SLACK_MS) }, 'desc'),
    until && nearest({ gt: new Date(until.getTime() + CLOCK_SLACK_MS) }, 'asc'),
  ]);
  return { at: { gte: since, lt: until }, sequence: { gt: before?.sequence, lt: after?.sequence } };
}
