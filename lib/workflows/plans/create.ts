import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Problem } from '#lib/base/errors/problem.ts';
import { checkAnswers } from '#lib/remedies/answers.ts';
import type { Answers, Offer } from '#lib/remedies/types.ts';
import { act, type Actor } from '#lib/store/audit/act.ts';
import type { Plan } from '#lib/store/db/generated/client.ts';
import { isBeingFixed, isUnresolved, type OwnedIncident } from '#lib/store/incidents/rows.ts';
import { loadIncident } from '#lib/workflows/incidents/lifecycle.ts';
import { offersOf } from '#lib/workflows/incidents/offers.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { refuseSecondFix } from './siblings.ts';

/** Within this time, an equal request is taken for two people, or two clicks, meaning one plan. */
const TOGETHER_MS = 60_000;

export function createPlan(
  runtime: Runtime,
  actor: Actor,
  incidentId: string,
  { remedy, answers }: { remedy: string; answers: Answers },
): Promise<{ id: string; notice: string | null }> {
  return act(runtime, actor, async (current) => {
    const { db, now } = current;
    const incident = await loadIncident(db, incidentId);
    const plans = await db.plan.findMany({ where: { incidentId }, orderBy: { createdAt: 'desc' } });
    // A merged fix can wait minutes for its sync, and a second one would undo or repeat it.
    const underWay = isBeingFixed(incident) ? plans.find(({ status }) => status === 'open') : undefined;
    if (underWay && underWay.remedy !== remedy) throw alreadyFixing(underWay, incident);
    if (underWay) return { id: underWay.id, notice: `${underWay.createdBy} has already opened this plan.` };

    const offer = availableOffer(incident, remedy);
    await refuseSecondFix(current, incident);
    const complete = checkAnswers(offer, answers);
    const twin = plans.find(
      (plan) => plan.remedy === remedy && isDeepStrictEqual(plan.answers, complete) && isFresh(plan, now),
    );
    if (twin) return { id: twin.id, notice: `${twin.createdBy} has just made the same plan.` };

    const { title, risk } = offer;
    const id = randomUUID();
    const chosen = { remedy, answers: complete, risk };
    const stamps = { createdBy: actor.name, createdAt: now, progressedAt: now };
    await db.plan.create({
      data: { id, incidentId, title, status: 'proving', waitingFor: [], followAt: now, ...chosen, ...stamps },
    });
    current.record({
      action: 'plan.created',
      incident,
      planId: id,
      text: `Chose the remedy ${remedy}.`,
      details: chosen,
    });
    current.queue('follow-plan', id);
    return { id, notice: null };
  });
}

export function alreadyFixing({ createdBy, remedy }: Plan, { status }: OwnedIncident): Problem {
  const state = status === 'verifying' ? 'merged' : 'open';
  return new Problem(
    'conflict',
    `${createdBy} already has a pull request ${state} for this incident, with ${remedy}. Follow that plan, or abandon it first.`,
  );
}

function isFresh({ status, createdAt }: Plan, now: Date): boolean {
  const isDraft = status === 'proven' || status === 'unproven';
  return status === 'proving' || (isDraft && now.getTime() - createdAt.getTime() < TOGETHER_MS);
}

function availableOffer(incident: OwnedIncident, remedy: string): Offer {
  if (!isUnresolved(incident))
    throw new Problem('conflict', `This incident is ${incident.status}: it needs no plan.`);
  const offers = offersOf(incident);
  if (offers.length === 0)
    throw new Problem('conflict', 'The diagnosis is still running. Try again in a moment.');
  const offer = offers.find(({ id }) => id === remedy);
  if (!offer) {
    const ids = offers.map(({ id }) => id).join(', ');
    throw new Problem('invalid', `There is no remedy ${JSON.stringify(remedy)}. Choose one of ${ids}.`);
  }
  if (!offer.available)
    throw new Problem('conflict', `The remedy ${remedy} is not available. ${offer.reason}`);
  return offer;
}
