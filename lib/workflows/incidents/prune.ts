import { act, THAW } from '#lib/store/audit/act.ts';
import { UNRESOLVED } from '#lib/store/incidents/rows.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';

const BATCH = 500;
const DAY_MS = 86_400_000;

/** Removes closed incidents that have been quiet for the retention period. Their audit rows stay. */
export async function pruneIncidents(store: Pick<Runtime, 'db' | 'queue' | 'settings'>): Promise<void> {
  const { incidentDays } = store.settings.retention;
  const cutoff = new Date(Date.now() - incidentDays * DAY_MS);
  const where = {
    status: { notIn: UNRESOLVED },
    openedAt: { lt: cutoff },
    // A failure that is still reported would only be opened again.
    attempt: null,
    events: { none: { at: { gte: cutoff } } },
    plans: { none: { followAt: { not: null } } },
  };
  for (let pruned = BATCH; pruned === BATCH;) {
    pruned = await act(store, THAW, async (current) => {
      const ids = (await current.db.incident.findMany({ where, select: { id: true }, take: BATCH })).map(
        ({ id }) => id,
      );
      await current.db.incident.deleteMany({ where: { id: { in: ids } } });
      await current.db.owner.deleteMany({ where: { goneAt: { lt: cutoff }, incidents: { none: {} } } });
      const text = `Pruned ${ids.length} incidents that had been closed for ${incidentDays} days.`;
      if (ids.length > 0)
        current.record({ action: 'incidents.pruned', subject: 'incidents', text, details: { ids } });
      return ids.length;
    });
  }
}
