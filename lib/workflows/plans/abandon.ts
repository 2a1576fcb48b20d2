import { Problem } from '#lib/base/errors/problem.ts';
import { text } from '#lib/clients/forges/markdown.ts';
import type { Actor } from '#lib/store/audit/act.ts';
import { moveIncident } from '#lib/workflows/incidents/lifecycle.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { branchOf, projectOf } from './publish.ts';
import { advance, withPlan } from './store.ts';
import { currentStep, type LoadedPlan, type Step, type StepTarget, storedPullRequest } from './types.ts';

export function abandonPlan(runtime: Runtime, actor: Actor, id: string): Promise<LoadedPlan> {
  return withPlan(runtime, id, async (plan) => {
    if (plan.status === 'done')
      throw new Problem('conflict', 'The plan is done. To undo it, see its pull requests.');
    return plan.status === 'abandoned'
      ? plan
      : abandon(runtime, actor, plan, `${actor.name} abandoned the plan.`);
  });
}

/** Closes the plan's open pull requests, and gives the incident back to the inbox. */
export async function abandon(
  runtime: Runtime,
  actor: Actor,
  plan: LoadedPlan,
  reason: string,
): Promise<LoadedPlan> {
  const current = currentStep(plan);
  let { steps } = plan;
  if (current && (current.step.state === 'open' || current.step.state === 'opening')) {
    const head = branchOf(plan, current.index);
    const targets = await Promise.all(
      current.step.targets.map((target) => close(runtime, target, head, reason)),
    );
    steps = steps.with(current.index, { ...current.step, targets, state: 'closed' });
  }
  const leftOver =
    steps.some(hasMerged) && steps.some((step) => step.spec.purpose === 'clean-up' && !hasMerged(step));
  const problem = `${reason}${leftOver ? ' What the merged steps added is still in Git: remove it as the clean-up step shows.' : ''}`;
  return advance(runtime, actor, plan, {
    data: { status: 'abandoned', steps, problem, followAt: null },
    deeds: [{ action: 'plan.abandoned', text: problem }],
    also: async (act) => {
      const others = await act.db.plan.count({
        where: { incidentId: plan.incidentId, status: 'open', createdAt: { gt: plan.createdAt } },
      });
      if (plan.status === 'open' && others === 0) await moveIncident(act, plan.incidentId, 'open');
    },
  });
}

function hasMerged({ targets }: Step): boolean {
  return targets.some(({ pullRequest }) => pullRequest?.state === 'merged');
}

async function close(
  runtime: Runtime,
  target: StepTarget,
  head: string,
  reason: string,
): Promise<StepTarget> {
  const project = projectOf(runtime, target);
  const pull = await (target.pullRequest
    ? project.pullRequest(target.pullRequest.number)
    : project.pullRequestFrom(head));
  if (!pull) return target;
  if (pull.state === 'open') await project.closePullRequest(pull.number, text(reason));
  return {
    ...target,
    pullRequest: storedPullRequest(pull.state === 'open' ? { ...pull, state: 'closed' } : pull),
  };
}
