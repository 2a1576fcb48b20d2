import type { OwnedIncident } from '#lib/store/incidents/rows.ts';
import type { ScopedDatabase } from '#lib/store/scope/database.ts';
import type { LoadedPlan } from '#lib/workflows/plans/types.ts';

const MOST = 20;

/** The finished plans for this incident's earlier turns, and for the same fields of the same kind elsewhere. */
export async function earlierFixes(
  db: ScopedDatabase,
  { id, openedAt }: OwnedIncident,
): Promise<LoadedPlan[]> {
  const entry = await db.inboxEntry.findUnique({ where: { id }, select: { signature: true } });
  const elsewhere = entry?.signature && {
    id: { not: id },
    entry: { signature: entry.signature },
  };
  return db.plan.findMany({
    where: {
      status: 'done',
      OR: [{ incidentId: id, createdAt: { lt: openedAt } }, ...(elsewhere ? [{ incident: elsewhere }] : [])],
    },
    orderBy: { progressedAt: 'desc' },
    take: MOST,
    include: { incident: { include: { owner: true } } },
  });
}

/** A fix has held while its incident has not opened again. */
export function hasHeld({ createdAt, incident }: LoadedPlan): boolean {
  return incident.openedAt <= createdAt;
}
