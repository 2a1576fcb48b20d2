import { explainFailure } from '#lib/base/log/log.ts';
import { repositoryKey } from '#lib/clients/git/url.ts';
import { isWithin } from '#lib/forecast/risk.ts';
import { THAW } from '#lib/store/audit/act.ts';
import type { Prisma } from '#lib/store/db/generated/client.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { giveUp } from './abandon.ts';
import { openCleanUp } from './clean-up.ts';
import { draftStep, whyItEnds } from './draft.ts';
import { dutiesOf, type Duty } from './machine.ts';
import { watchClosed } from './merges.ts';
import { openStep } from './open.ts';
import { provePlan } from './prove.ts';
import { publishStep } from './publish.ts';
import { reviewStep } from './review.ts';
import { updatePlan, withPlan } from './store.ts';
import { faultsIn, type LoadedPlan, stepAt } from './types.ts';
import { verifyStep } from './verify.ts';

const PAUSE_MS = { least: 3000, most: 120_000 };
/** After this, a closed pull request is looked at only when its owner moves, as it does at a merge. */
const CLOSED_FOR_MS = 3_600_000;

/** Queues the plans whose turn it is. The plans' own rows say so, which is why a lost job loses nothing. */
export function queueDuePlans(runtime: Runtime): Promise<void> {
  return queuePlans(runtime, { followAt: { lte: new Date() } });
}

/** A push or a merge that a webhook tells of need not wait for a plan's turn. */
export function queuePlansOf(runtime: Runtime, repository: string): Promise<void> {
  const owner = { repositories: { has: repositoryKey(repository) } };
  return queuePlans(runtime, { followAt: { not: null }, incident: { owner } });
}

async function queuePlans({ db, queue }: Runtime, where: Prisma.PlanWhereInput): Promise<void> {
  const plans = await db.plan.findMany({ where, select: { id: true } });
  await queue.add(
    db,
    'follow-plan',
    plans.map(({ id }) => id),
  );
}

/** The one loop: compares a plan with Git, the forge and the cluster, and takes it as far as they allow. */
export function followPlan(runtime: Runtime, id: string): Promise<void> {
  return withPlan(runtime, id, async (loaded) => {
    let plan = await updatePlan(runtime.db, loaded, { followAt: nextTurn(loaded) });
    for (let before = ''; before !== positionOf(plan);) {
      before = positionOf(plan);
      for (const duty of dutiesOf(plan)) {
        // An outage is no verdict: the plan stays where it is, and the next turn tries again.
        plan = await perform(runtime, plan, duty).catch((error: unknown) =>
          updatePlan(runtime.db, plan, { problem: explainFailure(error) }),
        );
        if (before !== positionOf(plan)) break;
      }
    }
    await updatePlan(runtime.db, plan, { followAt: nextTurn(plan) });
  });
}

/** Most merges come soon after the opening, and a forge's rate limit must last for those that do not. */
function nextTurn(plan: LoadedPlan): Date | null {
  const idle = Date.now() - plan.progressedAt.getTime();
  const isPolled = ({ type }: Duty): boolean =>
    type === 'watch-closed' ? idle < CLOSED_FOR_MS : type !== 'await-opening';
  if (!dutiesOf(plan).some(isPolled)) return null;
  return new Date(Date.now() + Math.min(PAUSE_MS.most, Math.max(PAUSE_MS.least, idle / 20)));
}

function positionOf({ status, steps }: LoadedPlan): string {
  return [status, ...steps.map(({ state, hasFailed }) => `${state} ${hasFailed}`)].join();
}

async function perform(runtime: Runtime, plan: LoadedPlan, duty: Duty): Promise<LoadedPlan> {
  switch (duty.type) {
    case 'prove':
      return provePlan(runtime, plan);
    case 'await-opening':
      return plan.incident.status === 'resolved'
        ? giveUp(runtime, THAW, plan, 'The incident was resolved, so the plan is no longer needed.')
        : plan;
    case 'open':
      if (stepAt(plan, duty.index).spec.purpose === 'clean-up') return openCleanUp(runtime, plan, duty.index);
      if (stepAt(plan, duty.index).state === 'waiting') return openLaterStep(runtime, plan, duty.index);
      return openStep(runtime, duty.index === 0 ? (plan.openedBy ?? THAW) : THAW, plan, duty.index);
    case 'review':
      return reviewStep(runtime, plan, duty.index);
    case 'verify':
      return verifyStep(runtime, plan, duty.index);
    case 'watch-closed':
      return watchClosed(runtime, plan, duty.index);
  }
}

async function openLaterStep(runtime: Runtime, plan: LoadedPlan, index: number): Promise<LoadedPlan> {
  const draft = await draftStep(runtime, plan, index).catch(whyItEnds);
  if (typeof draft === 'string') return giveUp(runtime, THAW, plan, draft);
  const { proof } = stepAt(draft, index);
  if (proof.status === 'refuted')
    return giveUp(
      runtime,
      THAW,
      { ...plan, steps: draft.steps },
      `Step ${index + 1} no longer holds. ${faultsIn(proof)}`,
    );
  if (proof.status === 'proven' && isWithin(draft.risk, plan.risk))
    return publishStep(runtime, THAW, plan, index, draft);
  const problem = `Step ${index + 1} could not be proven as it was reviewed. Read its proof, then open it with an acknowledgement.`;
  return updatePlan(runtime.db, plan, { steps: draft.steps, problem });
}
