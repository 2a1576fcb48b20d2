import { IMMUTABLE_FIELD } from '#lib/base/kube/field.ts';
import { describeRef } from '#lib/base/kube/object.ts';
import { redactText } from '#lib/base/redact/text.ts';
import type { ObservedOwner } from '#lib/owners/types.ts';
import { type Act, THAW } from '#lib/store/audit/act.ts';
import { moveIncident, resolveIncident } from '#lib/workflows/incidents/lifecycle.ts';
import { unmetGates } from '#lib/workflows/proof/gates.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { abandon } from './abandon.ts';
import { carried } from './carrier.ts';
import { undelivered } from './delivery.ts';
import { stepAt } from './publish.ts';
import { advance, updatePlan } from './store.ts';
import type { LoadedPlan, Step } from './types.ts';

/** A roll-out or a load balancer takes minutes. Past this, someone should look. */
const PATIENCE_MS = 30 * 60_000;

/** Checks a merged step against the cluster, and either finishes it or says what is missing. */
export async function verifyStep(runtime: Runtime, plan: LoadedPlan, index: number): Promise<LoadedPlan> {
  const step = stepAt(plan, index);
  const owner = await runtime.findOwner(plan.incident.owner);
  if (!owner) return abandon(runtime, THAW, plan, `The ${plan.incident.owner.kind} was deleted.`);
  const { state, heldBack } = owner.observation;
  const carrier = await carried(runtime, plan, step);
  if (carrier.type === 'closed') return abandon(runtime, THAW, plan, carrier.why);
  if (carrier.type !== 'landed') {
    // A review may take days, and must not use up the patience that the cluster is given.
    const progressedAt = new Date(Math.max(plan.progressedAt.getTime(), Date.now() - PATIENCE_MS / 3));
    return updatePlan(runtime.db, plan, { waitingFor: [carrier.why], problem: null, progressedAt });
  }
  const notDelivered = await undelivered(runtime, owner, carrier.step);
  const missing = notDelivered.length > 0 ? notDelivered : await unmet(owner, step);
  if (missing.length === 0) return finishStep(runtime, plan, index, 'The cluster shows it done.');

  const waitingFor = [...missing, ...(heldBack ? [heldBack] : [])].map(redactText);
  const stillFails =
    notDelivered.length === 0 &&
    step.spec.waitsFor !== 'gates' &&
    state.type === 'failing' &&
    state.attempt !== step.attemptBefore;
  const isOverdue = Date.now() - plan.progressedAt.getTime() > PATIENCE_MS;
  if (step.hasFailed || !(stillFails || isOverdue)) {
    return updatePlan(runtime.db, plan, { waitingFor, problem: step.hasFailed ? undefined : null });
  }
  const problem = stillFails
    ? `Step ${index + 1} is merged, but the sync still fails. See the owner's incidents.`
    : `Step ${index + 1} is merged, but the cluster does not show it done. ${waitingFor.join(' ')}`;
  return advance(runtime, THAW, plan, {
    data: { problem, waitingFor, steps: plan.steps.with(index, { ...step, hasFailed: true }) },
    deeds: [{ action: 'plan.verification-failed', text: problem }],
    also: async (act) => {
      if (plan.incident.status === 'verifying') await moveIncident(act, plan.incidentId, 'open');
    },
  });
}

async function unmet(owner: ObservedOwner, { spec }: Step): Promise<string[]> {
  const { state, healthy } = owner.observation;
  const waitsFor = spec.waitsFor ?? 'health';
  return [
    ...(waitsFor !== 'gates' && state.type !== 'in-sync'
      ? [`${describeRef(owner.id)} is not in sync yet.`]
      : []),
    ...(waitsFor === 'health' && healthy === false ? [`${describeRef(owner.id)} is not healthy yet.`] : []),
    ...(await unmetGates(owner, spec.gates)),
  ];
}

export function finishStep(
  runtime: Runtime,
  plan: LoadedPlan,
  index: number,
  evidence: string,
): Promise<LoadedPlan> {
  const step = stepAt(plan, index);
  const steps = plan.steps.with(index, { ...step, state: 'done' });
  const isLast = index === steps.length - 1;
  const isFixed = step.spec.purpose === 'fix' && steps[index + 1]?.spec.purpose !== 'fix';
  return advance(runtime, THAW, plan, {
    data: isLast ? { steps, status: 'done', followAt: null } : { steps },
    deeds: [
      { action: 'plan.step-verified', text: `Verified step ${index + 1}, ${step.spec.title}. ${evidence}` },
      ...(isLast ? [{ action: 'plan.done', text: 'The plan is done.' }] : []),
    ],
    also: async (act) => {
      if (!isFixed) return;
      if (plan.incident.wanted) await resolveIncident(act, plan.incident, 'the cluster shows the change.');
      await resolveIgnored(act, plan, step);
      // Where other objects keep the owner out of sync, only the live object can resolve the incident.
      act.queue('diagnose-owner', plan.incident.ownerId);
    },
  });
}

/** An ignored object never gets the desired values, so the rule's arrival is all the evidence there will be. */
async function resolveIgnored(
  act: Act,
  { incident: { ownerId } }: LoadedPlan,
  { spec }: Step,
): Promise<void> {
  const objects = spec.passages.filter(({ how }) => how === 'ignored').map(({ object }) => object);
  if (objects.length === 0) return;
  const where = { ownerId, cause: IMMUTABLE_FIELD, OR: objects };
  for (const incident of await act.db.incident.findMany({ where, include: { owner: true } })) {
    await resolveIncident(act, incident, `the ${incident.owner.kind} now ignores the fields.`);
  }
}
