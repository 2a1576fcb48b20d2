import { mayPass } from '#lib/base/errors/problem.ts';
import { explainFailure } from '#lib/base/log/log.ts';
import { THAW } from '#lib/store/audit/act.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { type Draft, draftStep, statusOf } from './draft.ts';
import { advance, updatePlan, withPlan } from './store.ts';
import { diffOf, isByHand, type LoadedPlan, type Step } from './types.ts';

const VERDICTS = {
  proven: 'The plan is proven against the cluster.',
  unproven: 'The plan could not be proven, and opens only with an acknowledgement.',
  refuted: 'The plan is refuted, and will not open.',
};

export function provePlan(runtime: Runtime, id: string): Promise<void> {
  return withPlan(runtime, id, async (plan) => {
    if (plan.status !== 'proving') return;
    try {
      await storeDraft(runtime, plan, await draftStep(runtime, plan, 0));
    } catch (error) {
      if (!mayPass(error)) {
        await refute(runtime, plan, explainFailure(error));
        return;
      }
      // An outage is no verdict: the plan stays as it is, and the queue tries again.
      await updatePlan(runtime.db, plan, { problem: `${explainFailure(error)} Thaw keeps trying.` });
      throw error;
    }
  });
}

export function storeDraft(runtime: Runtime, plan: LoadedPlan, { steps, risk }: Draft): Promise<LoadedPlan> {
  const status = statusOf(steps);
  const isText = (step: Step): boolean => status === 'unproven' && isByHand(step);
  const details = { risk, diff: steps.map(diffOf).join(''), proof: steps[0]?.proof };
  return advance(runtime, THAW, plan, {
    data: { status, steps, risk, followAt: null },
    deeds: [
      {
        action: `plan.${status}`,
        text: steps.some(isText) ? 'The plan is text to apply by hand.' : VERDICTS[status],
        details,
      },
    ],
  });
}

export function refute(runtime: Runtime, plan: LoadedPlan, reason: string): Promise<LoadedPlan> {
  return advance(runtime, THAW, plan, {
    data: { status: 'refuted', problem: reason, followAt: null },
    deeds: [{ action: 'plan.refuted', text: `${VERDICTS.refuted} ${reason}` }],
  });
}
