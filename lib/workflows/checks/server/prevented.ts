import type { Transaction } from '#lib/store/db/client.ts';
import type { Prisma } from '#lib/store/db/generated/client.ts';

/** Pull requests that once changed an immutable field, and were then mended or closed. */
export async function countPrevented(
  db: Transaction,
  { since, owners }: { since?: Date; owners?: Prisma.OwnerWhereInput } = {},
): Promise<number> {
  const caught = await db.check.findMany({
    where: {
      caughtAt: since ? { gte: since } : { not: null },
      OR: [{ state: 'passed' }, { pullState: 'closed' }],
    },
    select: { caughtFor: true },
  });
  if (!owners) return caught.length;
  const ids = [...new Set(caught.flatMap(({ caughtFor }) => caughtFor))];
  const matching = await db.owner.findMany({ where: { id: { in: ids }, AND: owners }, select: { id: true } });
  const wanted = new Set(matching.map(({ id }) => id));
  return caught.filter(({ caughtFor }) => caughtFor.some((id) => wanted.has(id))).length;
}
