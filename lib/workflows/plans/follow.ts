import { explainFailure } from '#lib/base/log/log.ts';
import { THAW } from '#lib/store/audit/act.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { draftStep } from './draft.ts';
import { openStep } from './open.ts';
import { publishStep, stepAt } from './publish.ts';
import { followPullRequests } from './pull-requests.ts';
import { updatePlan, withPlan } from './store.ts';
import { currentStep, type LoadedPlan } from './types.ts';
import { finishStep, verifyStep } from './verify.ts';

const PAUSE_MS = { least: 3000, most: 120_000 };

/** Queues the plans whose turn it is. The plans' own rows say so, which is why a lost job loses nothing. */
export async function queueDuePlans({ db, queue }: Runtime): Promise<void> {
  const due = await db.plan.findMany({ where: { followAt: { lte: new Date() } }, select: { id: true } });
  await queue.add(
    db,
    'follow-plan',
    due.map(({ id }) => id),
  );
}

/** Takes a plan as far as the forge and the cluster allow now. */
export function followPlan(runtime: Runtime, id: string): Promise<void> {
  return withPlan(runtime, id, async (loaded) => {
    if (!loaded.followAt) return;
    let plan = await updatePlan(runtime.db, loaded, { followAt: nextTurn(loaded) });
    try {
      for (let before = ''; before !== positionOf(plan) && plan.followAt;) {
        before = positionOf(plan);
        plan = await takeTurn(runtime, plan);
      }
    } catch (error) {
      await updatePlan(runtime.db, plan, { problem: explainFailure(error) });
    }
  });
}

/** Most merges come soon after the opening, and a forge's rate limit must last for those that do not. */
function nextTurn({ progressedAt }: LoadedPlan): Date {
  const idle = Date.now() - progressedAt.getTime();
  return new Date(Date.now() + Math.min(PAUSE_MS.most, Math.max(PAUSE_MS.least, idle / 20)));
}

function positionOf({ steps }: LoadedPlan): string {
  return steps.map(({ state }) => state).join();
}

async function takeTurn(runtime: Runtime, plan: LoadedPlan): Promise<LoadedPlan> {
  const current = currentStep(plan);
  switch (current?.step.state) {
    case 'waiting':
      return openLaterStep(runtime, plan, current.index);
    case 'opening':
      return openStep(runtime, current.index === 0 ? (plan.openedBy ?? THAW) : THAW, plan, current.index);
    case 'open':
      return followPullRequests(runtime, plan, current.index);
    case 'merged':
      return verifyStep(runtime, plan, current.index);
    default:
      return plan;
  }
}

async function openLaterStep(runtime: Runtime, plan: LoadedPlan, index: number): Promise<LoadedPlan> {
  const draft = await draftStep(runtime, plan, index);
  const { proof } = stepAt(draft, index);
  if (proof.status !== 'refuted' && draft.edits.length === 0) {
    return finishStep(runtime, { ...plan, steps: draft.steps }, index, 'Git needs no change for it.');
  }
  if (proof.status === 'proven') return publishStep(runtime, THAW, plan, index, draft);
  const problem =
    proof.status === 'unproven'
      ? `Step ${index + 1} could not be proven. Read its proof, then open it with an acknowledgement.`
      : `Step ${index + 1} does not hold against Git and the cluster as they are now. See its proof; Thaw keeps checking.`;
  return updatePlan(runtime.db, plan, { steps: draft.steps, problem });
}
