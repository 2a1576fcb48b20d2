import { mayPass, Problem } from '#lib/base/errors/problem.ts';
import type { Risk } from '#lib/forecast/risk.ts';
import { act, THAW } from '#lib/store/audit/act.ts';
import type { Plan } from '#lib/store/db/generated/client.ts';
import type { OwnedIncident } from '#lib/store/incidents/rows.ts';
import { offersOf } from '#lib/workflows/incidents/offers.ts';
import { createPlan } from '#lib/workflows/plans/create.ts';
import { followPlan } from '#lib/workflows/plans/follow.ts';
import { openPlan } from '#lib/workflows/plans/open.ts';
import { alignFollowers, planThatFixes, siblingsOf } from '#lib/workflows/plans/siblings.ts';
import { loadPlan } from '#lib/workflows/plans/store.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';

/** After a diagnosis: has the incident follow a sibling's pull request, or else opens its own if that is allowed. */
export async function attendToIncident(runtime: Runtime, id: string): Promise<void> {
  const incident = await runtime.db.incident.findUnique({ where: { id }, include: { owner: true } });
  if (incident?.status !== 'open' && incident?.status !== 'acknowledged') return;
  const shared = await planThatFixes(runtime.db, incident);
  if (shared)
    return act(runtime, THAW, async (current) =>
      alignFollowers(current, await loadPlan(current.db, shared.id)),
    );
  if (!runtime.settings.pullRequests.autoOpen) return;
  await openByRule(runtime, incident).catch((error: unknown) => {
    // Any other refusal is on the plan's page, for a person to judge.
    if (mayPass(error)) throw error;
  });
}

/** Each stage is safe to repeat, so a job that was cut short carries on with the plan that it made. */
async function openByRule(runtime: Runtime, incident: OwnedIncident): Promise<void> {
  const { db } = runtime;
  const offer = offersOf(incident).find(({ recommended }) => recommended);
  if (!offer || !isRiskFree(offer.risk) || incident.wanted || incident.snoozedUntil) return;
  const plans = await db.plan.findMany({ where: { incidentId: incident.id } });
  if (!plans.every((plan) => isUnopenedDraftOfThaw(plan, incident))) return;
  const siblings = await siblingsOf(db, incident.id);
  const tried = { status: 'abandoned' as const, incident: siblings ?? { id: incident.id } };
  if (await db.plan.findFirst({ where: tried, select: { id: true } })) return;

  const { id } =
    plans[0] ?? (await createPlan(runtime, THAW, incident.id, { remedy: offer.id, answers: {} }));
  await followPlan(runtime, id);
  const { status, risk } = await loadPlan(db, id);
  if (status === 'proving') throw new Problem('unavailable', 'The plan could not be proven yet.');
  if (status === 'proven' && isRiskFree(risk)) await openPlan(runtime, THAW, id, false);
}

function isRiskFree({ downtime, dataLoss, addressChange, deletes }: Risk): boolean {
  return downtime === 'none' && dataLoss === 'none' && !addressChange && deletes.length === 0;
}

/** Any other plan means that a person has taken over, or that the rule has had its one turn. */
function isUnopenedDraftOfThaw({ createdBy, createdAt, status }: Plan, { openedAt }: OwnedIncident): boolean {
  return createdBy === THAW.name && createdAt >= openedAt && (status === 'proving' || status === 'proven');
}
