import { Problem } from '#lib/base/errors/problem.ts';
import { IMMUTABLE_FIELD } from '#lib/base/kube/field.ts';
import { refreshPullRequest } from '#lib/clients/forges/publish.ts';
import type { Project, PullRequestDetail } from '#lib/clients/forges/types.ts';
import { type Risk, riskOf } from '#lib/forecast/risk.ts';
import { THAW } from '#lib/store/audit/act.ts';
import type { Incident } from '#lib/store/db/generated/client.ts';
import { moveIncident } from '#lib/workflows/incidents/lifecycle.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { abandon } from './abandon.ts';
import { draftStep, staysWithinReview } from './draft.ts';
import { projectOf, proposalFor, stepAt } from './publish.ts';
import { advance, updatePlan } from './store.ts';
import { diffOf, type LoadedPlan, type Step, storedPullRequest } from './types.ts';

/** A forge pushes a merge before it marks it, and the owner can be quicker than that. */
const MERGE_GRACE_MS = 60_000;
const OUTDATED = 'The base branch has moved, and the plan no longer holds on it as it was reviewed.';

/** Reads an open step's pull requests, and acts on a merge, a refusal or a moved base. */
export async function followPullRequests(
  runtime: Runtime,
  plan: LoadedPlan,
  index: number,
): Promise<LoadedPlan> {
  const step = stepAt(plan, index);
  const pulls = await Promise.all(
    step.targets.flatMap((target) =>
      target.pullRequest ? [readSettled(projectOf(runtime, target), target.pullRequest.number)] : [],
    ),
  );
  const closed = pulls.find(({ state }) => state === 'closed');
  if (closed)
    return abandon(runtime, THAW, plan, `Pull request ${closed.number} was closed without merging.`);
  if (pulls.every(({ state }) => state === 'merged')) return recordMerge(runtime, plan, index, pulls);
  if (pulls.some(({ state }) => state === 'merged')) return plan;

  const { resolvedAt, status } = plan.incident;
  if (index === 0 && status === 'resolved' && resolvedAt) {
    if (Date.now() - resolvedAt.getTime() < MERGE_GRACE_MS) return plan;
    return abandon(
      runtime,
      THAW,
      plan,
      'The incident was resolved in another way, so this is no longer needed.',
    );
  }
  const danger = index === 0 && newDanger(plan, await fellowsOf(runtime, plan, step));
  if (danger)
    return abandon(
      runtime,
      THAW,
      plan,
      `The cluster has changed, and merging this could now lose data. ${danger}`,
    );
  if (await hasBaseMoved(runtime, step, pulls)) return refresh(runtime, plan, index);
  return plan.problem ? updatePlan(runtime.db, plan, { problem: null }) : plan;
}

/** An answer that overlaps a merge can say closed before it says merged, so a refusal is read twice. */
async function readSettled(project: Project, number: number): Promise<PullRequestDetail> {
  const pull = await project.pullRequest(number);
  return pull.state === 'closed' ? project.pullRequest(number) : pull;
}

/** The incidents of the other objects that the step fixes. */
function fellowsOf({ db }: Runtime, { incident }: LoadedPlan, { spec }: Step): Promise<Incident[]> {
  const objects = spec.passages.map(({ object }) => object);
  return db.incident.findMany({
    where: { id: { not: incident.id }, ownerId: incident.ownerId, cause: IMMUTABLE_FIELD, OR: objects },
  });
}

/** What a diagnosis since the proof says of the plan's remedy, where that puts more data at risk. */
export function newDanger(
  { incident, remedy, risk, progressedAt }: LoadedPlan,
  fellows: Incident[],
): string | null {
  const dangerIn = ({ offers, diagnosis }: Incident, reviewed: Risk): string[] => {
    const offer = offers.find(({ id }) => id === remedy);
    const isNewer = Date.parse(diagnosis.at ?? '') > progressedAt.getTime();
    if (!offer || !isNewer || riskOf(reviewed, offer.risk).dataLoss === reviewed.dataLoss) return [];
    return offer.available ? offer.risk.warnings : [offer.reason];
  };
  // A fellow joins a plan only with no data at risk.
  const dangers = [...dangerIn(incident, risk), ...fellows.flatMap((fellow) => dangerIn(fellow, riskOf()))];
  return dangers.join(' ') || null;
}

function recordMerge(
  runtime: Runtime,
  plan: LoadedPlan,
  index: number,
  pulls: PullRequestDetail[],
): Promise<LoadedPlan> {
  const step = stepAt(plan, index);
  const stored = pulls.map(storedPullRequest);
  const targets = step.targets.map((target, at) => ({ ...target, pullRequest: stored[at] ?? null }));
  return advance(runtime, THAW, plan, {
    data: { steps: plan.steps.with(index, { ...step, targets, state: 'merged' }) },
    deeds: stored.map((pull) => ({
      action: 'pull-request.merged',
      text: `Pull request ${pull.number} was merged${pull.state === 'merged' && pull.mergedBy ? ` by ${pull.mergedBy}` : ''}.`,
      url: pull.url,
      details: pull,
    })),
    also: async (act) => {
      if (step.spec.purpose === 'fix' && plan.incident.status === 'fixing') {
        await moveIncident(act, plan.incidentId, 'verifying');
      }
    },
  });
}

/** A branch that is merely behind is left alone, since a push would dismiss its reviews and restart its CI. */
async function hasBaseMoved(
  { git }: Runtime,
  { targets }: Step,
  pulls: PullRequestDetail[],
): Promise<boolean> {
  const moved = await Promise.all(
    targets.map(async ({ repository: url, base, baseCommit, files }, at) => {
      const repository = git.repository(url);
      const { commit } = await repository.resolve(base ?? '');
      if (commit === baseCommit) return false;
      if (pulls[at]?.conflicts || pulls[at]?.behind) return true;
      const changed = await repository.changedFiles(baseCommit, commit);
      return files.some((file) => changed.includes(file));
    }),
  );
  return moved.includes(true);
}

async function refresh(runtime: Runtime, plan: LoadedPlan, index: number): Promise<LoadedPlan> {
  const before = stepAt(plan, index);
  const draft = await draftStep(runtime, plan, index).catch((error: unknown) => {
    if (error instanceof Problem && error.kind === 'conflict') return null;
    throw error;
  });
  if (!draft) return outdated(runtime, plan);
  const fresh = stepAt(draft, index);
  const isSamePlace =
    fresh.targets.map((target) => target.repository).join() ===
    before.targets.map((target) => target.repository).join();
  if (!isSamePlace || !staysWithinReview(plan, draft, index)) return outdated(runtime, plan);
  const targets = fresh.targets.map((target, at) => ({
    ...target,
    pullRequest: before.targets[at]?.pullRequest ?? null,
  }));
  const data = { steps: draft.steps.with(index, { ...fresh, targets, state: 'open' }), risk: draft.risk };
  const outcomes = [];
  for (const edit of draft.edits) {
    outcomes.push(await refreshPullRequest(runtime, proposalFor(runtime, { ...plan, ...data }, index, edit)));
  }
  if (outcomes.some(({ outcome }) => outcome === 'not-open')) return plan;
  const text = outcomes.some(({ outcome }) => outcome === 'edited-by-others')
    ? 'The base branch has moved. Someone else has committed to the pull request, so Thaw left it as it is.'
    : 'The base branch has moved, so Thaw proved the step again and updated its pull request.';
  const details = { diff: diffOf(fresh), risk: draft.risk };
  return advance(runtime, THAW, plan, { data, deeds: [{ action: 'pull-request.refreshed', text, details }] });
}

/** What moved the base may be this very pull request, so it is closed only if it is still open a while later. */
function outdated(runtime: Runtime, plan: LoadedPlan): Promise<LoadedPlan> {
  if (plan.problem !== OUTDATED)
    return updatePlan(runtime.db, plan, { problem: OUTDATED, progressedAt: new Date() });
  if (Date.now() - plan.progressedAt.getTime() < MERGE_GRACE_MS) return Promise.resolve(plan);
  return abandon(runtime, THAW, plan, `${OUTDATED} Make a new one.`);
}
