import type { Transaction } from '#lib/store/db/client.ts';
import type { Plan } from '#lib/store/db/generated/client.ts';

/** The plans that a branch of Thaw's is named after. Anyone can name a branch so. */
export async function plansOfBranch(
  db: Transaction,
  branch: string,
): Promise<(Plan & { incident: { ownerId: string } })[]> {
  const [, start] = /^thaw\/.+-([\da-f]{8})-\d+$/.exec(branch) ?? [];
  if (!start) return [];
  return db.plan.findMany({
    where: { id: { startsWith: start } },
    include: { incident: { select: { ownerId: true } } },
  });
}
