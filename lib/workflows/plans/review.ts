import { explainFailure } from '#lib/base/log/log.ts';
import { describePullRequest, refreshPullRequest } from '#lib/clients/forges/publish.ts';
import type { PullRequest, PullRequestDetail } from '#lib/clients/forges/types.ts';
import { LOCAL_AUTHOR } from '#lib/clients/git/write.ts';
import type { RepositoryEdit } from '#lib/source/edit/types.ts';
import { THAW } from '#lib/store/audit/act.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { closePullRequests, giveUp } from './abandon.ts';
import { type Draft, draftStep, whyItEnds } from './draft.ts';
import { haveInputsMoved } from './inputs.ts';
import { landedAt, readPullRequests, recordMerge } from './merges.ts';
import { projectOf, proposalFor } from './publish.ts';
import { whyNotAsReviewed } from './reviewed.ts';
import { postVerdict, type Verdict, verdictOf } from './status.ts';
import { advance, updatePlan } from './store.ts';
import { diffOf, type LoadedPlan, type Step, stepAt, type StepTarget } from './types.ts';
import { finishStep } from './verify.ts';

/** How long a forge may take to say that it has merged what it has pushed. */
const MERGE_GRACE_MS = 60_000;
const NOT_ITS_COMMIT: Verdict = {
  state: 'failure',
  description: 'Somebody else has changed this branch, and the proof does not cover that.',
};

/** Compares an open step with the forge, and proves it again when Git, its owner or the cluster has moved. */
export async function reviewStep(runtime: Runtime, plan: LoadedPlan, index: number): Promise<LoadedPlan> {
  const step = stepAt(plan, index);
  const pulls = await readPullRequests(runtime, step);
  const merged = pulls.filter(({ state }) => state === 'merged');
  if (merged.length === pulls.length) return recordMerge(runtime, plan, index, pulls);
  const closed = pulls.find(({ state }) => state === 'closed');
  if (closed)
    return recordClosing(
      runtime,
      plan,
      index,
      pulls,
      `Pull request ${closed.number} was closed without merging.`,
    );
  if (merged.length > 0) return plan;

  const owner = await runtime.findOwner(plan.incident.owner);
  const isFix = step.spec.purpose === 'fix';
  if (!owner)
    return isFix ? giveUp(runtime, THAW, plan, `The ${plan.incident.owner.kind} was deleted.`) : plan;
  const isSameHead = step.targets.every(({ head }, at) => head === pulls[at]?.head.commit);
  if (
    isSameHead &&
    step.targets.every(({ posted }) => posted) &&
    !(await haveInputsMoved(runtime, owner, step))
  )
    return plan;
  if (isSameHead && step.inputs && step.targets.some(({ posted }) => !posted))
    return withVerdict(runtime, plan, index, pulls, verdictOf(step));
  if (await isLanding(runtime, step, pulls)) return awaitForge(runtime, plan, index, pulls);

  const draft = await draftStep(runtime, plan, index)
    .catch(whyItEnds)
    .catch(async (error: unknown) => {
      const description = `Thaw cannot prove this again now, and keeps trying. ${explainFailure(error)}`;
      const unchecked = { ...plan, steps: plan.steps.with(index, { ...step, inputs: undefined }) };
      await withVerdict(runtime, unchecked, index, pulls, {
        state: isFix ? 'pending' : 'success',
        description,
      });
      throw error;
    });
  const fault = typeof draft === 'string' ? draft : whyNotAsReviewed(plan, draft, index);
  if (typeof draft !== 'string' && !fault) return renew(runtime, plan, index, draft, pulls);
  // What moved may be this very pull request.
  if (await isLanding(runtime, step, pulls)) return plan;
  if (isFix) return giveUp(runtime, THAW, plan, `Thaw has withdrawn the pull request. ${fault}`);
  if (typeof draft === 'string' || draft.edits.length > 0)
    return updatePlan(runtime.db, plan, { problem: fault });
  const reason = 'What it would take out of Git is gone already.';
  return finishStep(runtime, await closePullRequests(runtime, plan, index, reason), index, reason);
}

async function isLanding(runtime: Runtime, { targets }: Step, pulls: PullRequestDetail[]): Promise<boolean> {
  const tips = await Promise.all(
    targets.map(async (target, at) => pulls[at] && landedAt(runtime, target, pulls[at])),
  );
  return tips.some(Boolean);
}

/** If the forge never calls it merged, somebody has committed the same change, which comes to the same. */
async function awaitForge(
  runtime: Runtime,
  plan: LoadedPlan,
  index: number,
  pulls: PullRequestDetail[],
): Promise<LoadedPlan> {
  const step = stepAt(plan, index);
  const { landingSince = new Date().toISOString() } = step;
  if (Date.now() - Date.parse(landingSince) < MERGE_GRACE_MS)
    return updatePlan(runtime.db, plan, {
      steps: plan.steps.with(index, { ...step, landingSince }),
      progressedAt: new Date(),
    });
  const landed: PullRequest[] = [];
  for (const [at, pull] of pulls.entries()) {
    const target = step.targets[at];
    const landedCommit = target && (await landedAt(runtime, target, pull));
    if (!target || !landedCommit) return plan;
    await projectOf(runtime, target).closePullRequest(
      pull.number,
      'The base branch has this change already.',
    );
    landed.push({ number: pull.number, url: pull.url, state: 'merged', landedCommit, mergedBy: null });
  }
  return recordMerge(runtime, plan, index, landed);
}

async function recordClosing(
  runtime: Runtime,
  plan: LoadedPlan,
  index: number,
  pulls: PullRequestDetail[],
  text: string,
): Promise<LoadedPlan> {
  const step = stepAt(plan, index);
  if (step.spec.purpose === 'fix') {
    // Of several, what is merged is in Git and needs its clean-up.
    const partly = pulls.some(({ state }) => state === 'merged')
      ? await recordMerge(runtime, plan, index, pulls)
      : plan;
    return giveUp(runtime, THAW, partly, text);
  }
  const again = { ...step, targets: [], reopened: (step.reopened ?? 0) + 1 };
  return advance(runtime, THAW, plan, {
    event: { type: 'closed', index },
    data: { steps: plan.steps.with(index, again) },
    deeds: [
      {
        action: 'pull-request.closed',
        text: `${text} What it would remove is still in Git, so Thaw opens another.`,
      },
    ],
  });
}

async function withVerdict(
  runtime: Runtime,
  plan: LoadedPlan,
  index: number,
  pulls: PullRequestDetail[],
  verdict: Verdict,
): Promise<LoadedPlan> {
  const step = stepAt(plan, index);
  const targets = await Promise.all(
    step.targets.map((target, at) =>
      postVerdict(runtime, plan, target, pulls[at]?.head.commit ?? '', verdict),
    ),
  );
  return updatePlan(runtime.db, plan, { steps: plan.steps.with(index, { ...step, targets }) });
}

/** The step still holds. Its branch is pushed again only where it must be, since that dismisses reviews and restarts CI. */
async function renew(
  runtime: Runtime,
  plan: LoadedPlan,
  index: number,
  draft: Draft,
  pulls: PullRequestDetail[],
): Promise<LoadedPlan> {
  const [before, fresh] = [stepAt(plan, index), { ...stepAt(draft, index), state: 'open' } as const];
  const proposed = { ...plan, steps: draft.steps.with(index, fresh), risk: draft.risk };
  const targets: StepTarget[] = [];
  let isRegenerated = false;
  for (const [at, edit] of draft.edits.entries()) {
    const [old, target, pull] = [before.targets[at], fresh.targets[at], pulls[at]];
    if (!old || !target || !pull) return plan;
    const proposal = proposalFor(runtime, proposed, index, edit);
    const { isEquivalent, isCurrent } = await compareBranch(runtime, old, edit, pull);
    const result = isCurrent ? null : await refreshPullRequest(runtime, proposal);
    if (result?.outcome === 'not-open') return plan;
    const isOthers = result?.outcome === 'edited-by-others';
    if (!result || (isOthers && isEquivalent)) await describePullRequest(runtime, pull, proposal);
    isRegenerated ||= result?.outcome === 'regenerated';
    const head =
      (result &&
        !isOthers &&
        (await runtime.git.repository(edit.repository).fetchRef(`refs/heads/${proposal.head}`))) ||
      pull.head.commit;
    const kept = {
      ...target,
      baseCommit: result && !isOthers ? target.baseCommit : old.baseCommit,
      pullRequest: old.pullRequest,
      posted: old.posted,
      head,
    };
    targets.push(
      await postVerdict(
        runtime,
        plan,
        kept,
        head,
        isOthers && !isEquivalent ? NOT_ITS_COMMIT : verdictOf(fresh),
      ),
    );
  }
  const data = { steps: draft.steps.with(index, { ...fresh, targets }), risk: draft.risk };
  if (!isRegenerated)
    return updatePlan(runtime.db, plan, { ...data, problem: plan.status === 'open' ? null : undefined });
  const text = 'Git or the cluster has moved, so Thaw proved the step again and updated its pull request.';
  return advance(runtime, THAW, plan, {
    data,
    deeds: [{ action: 'pull-request.refreshed', text, details: { diff: diffOf(fresh), risk: draft.risk } }],
  });
}

/** `isEquivalent`: merging the branch gives exactly the proven files. `isCurrent`: and nothing keeps it from merging. */
async function compareBranch(
  { git }: Runtime,
  old: StepTarget,
  { repository: url, baseCommit, files }: RepositoryEdit,
  pull: PullRequestDetail,
): Promise<{ isEquivalent: boolean; isCurrent: boolean }> {
  const repository = git.repository(url);
  await repository.fetchRef(pull.head.ref);
  const merged = await repository.merge(baseCommit, pull.head.commit);
  const proven = await repository.commitFiles({
    base: baseCommit,
    files,
    message: 'Compare',
    author: LOCAL_AUTHOR,
  });
  const isEquivalent =
    'commit' in merged && (await repository.changedFiles(proven, merged.commit)).length === 0;
  const changed = await repository.changedFiles(old.baseCommit, baseCommit);
  const isOvertaken =
    changed.length > 0 && (pull.behind === true || old.files.some((file) => changed.includes(file)));
  return { isEquivalent, isCurrent: isEquivalent && !isOvertaken };
}
