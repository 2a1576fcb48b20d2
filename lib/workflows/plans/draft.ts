import { isDeepStrictEqual } from 'node:util';
import { Problem } from '#lib/base/errors/problem.ts';
import { sameRef } from '#lib/base/kube/object.ts';
import { redactedDiff } from '#lib/base/redact/diff.ts';
import { secretValuesOf } from '#lib/base/redact/known.ts';
import type { Passage, StepSpec } from '#lib/owners/step.ts';
import type { ObservedOwner } from '#lib/owners/types.ts';
import { offerRemedies } from '#lib/remedies/offers.ts';
import { isWithin } from '#lib/remedies/risk.ts';
import { planSteps } from '#lib/remedies/steps.ts';
import type { Facts, Risk } from '#lib/remedies/types.ts';
import type { RepositoryEdit } from '#lib/source/edit/types.ts';
import type { Workspace } from '#lib/source/workspace/types.ts';
import type { PlanStatus } from '#lib/store/db/generated/client.ts';
import { whyNotBlocked } from '#lib/workflows/incidents/conclude.ts';
import { diagnosisOf, examine, factsFor, requireOwner } from '#lib/workflows/incidents/examine.ts';
import { examinePullRequest } from '#lib/workflows/incidents/pull-request.ts';
import { factsWithoutSource, whyNoSource } from '#lib/workflows/incidents/without-source.ts';
import { proofOf, proveStep } from '#lib/workflows/proof/prove.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { stepByHand } from './by-hand.ts';
import { judgeReach } from './reach.ts';
import { diffOf, type LoadedPlan, type Step } from './types.ts';

/** A plan with one step worked out against Git and the cluster as they are now. */
export interface Draft {
  steps: Step[];
  risk: Risk;
  /** That step's files. They can hold secret values, and are never stored. */
  edits: RepositoryEdit[];
}

export async function draftStep(runtime: Runtime, plan: LoadedPlan, index: number): Promise<Draft> {
  const owner = await requireOwner(runtime, plan.incident.owner);
  const spec = plan.steps[index]?.spec;
  if (index === 0 || !spec) return draftWhole(runtime, plan, owner);
  const workspace = await runtime.workspaces.open(owner, 'latest');
  const step = await realise(runtime, plan, owner, workspace, spec, null);
  return { steps: plan.steps.with(index, step), risk: plan.risk, edits: workspace.edits() };
}

/** Later steps are previews, made on top of the earlier ones' edits. */
async function draftWhole(runtime: Runtime, plan: LoadedPlan, owner: ObservedOwner): Promise<Draft> {
  const { incident, remedy, answers } = plan;
  const { facts, workspace: unedited } = await groundsOf(runtime, plan, owner);
  const specs = planSteps(facts, remedy, answers);
  const risk = offerRemedies(facts, answers).find(({ id }) => id === remedy)?.risk ?? plan.risk;

  if (!unedited || specs.some(({ paste }) => paste))
    return { steps: specs.map((spec) => stepByHand(spec, facts, incident.attempt)), risk, edits: [] };

  const steps: Step[] = [];
  const edits: RepositoryEdit[][] = [];
  let workspace = unedited;
  for (const [index, spec] of specs.entries()) {
    workspace = workspace.fork();
    const step = await realise(runtime, plan, owner, workspace, spec, index > 0 ? edits.flat() : null);
    edits.push(workspace.edits());
    steps.push(index === 0 ? { ...step, spec: { ...spec, changes: [] } } : step);
  }
  return { steps, risk, edits: edits[0] ?? [] };
}

/** Without a workspace where the owner has no source that Thaw can render. */
async function groundsOf(
  runtime: Runtime,
  { incident }: LoadedPlan,
  owner: ObservedOwner,
): Promise<{ facts: Facts; workspace?: Workspace }> {
  const noSource = await whyNoSource(runtime, owner, [incident]);
  const unseen = noSource && (await factsWithoutSource(runtime, owner, incident, noSource.reason));
  if (unseen) return unseen;
  const examination =
    (await examinePullRequest(runtime, incident)) ?? (await examine(runtime, owner, 'latest', [incident]));
  const blocked = await diagnosisOf(examination, incident);
  if (blocked?.verdict !== 'immutable') {
    const why = blocked ? whyNotBlocked(blocked) : 'The newest commit no longer holds the object.';
    throw new Problem(blocked?.verdict === 'unknown' ? 'unavailable' : 'conflict', why);
  }
  return {
    facts: await factsFor(runtime, examination, blocked, incident.wanted),
    workspace: examination.workspace,
  };
}

/** `earlier` is for a preview: the edits of the steps before it, which are not merged yet. */
async function realise(
  runtime: Runtime,
  { incident }: LoadedPlan,
  owner: ObservedOwner,
  workspace: Workspace,
  spec: StepSpec,
  earlier: RepositoryEdit[] | null,
): Promise<Step> {
  const definition = workspace.owner();
  const { objects, hooks } = await workspace.render();
  const secrets = secretValuesOf([...objects, ...hooks]);
  const { proof, notes, manualPatch } = await proveStep({
    owner,
    workspace,
    step: spec,
    assumeEarlierSteps: earlier !== null,
  });
  const edits = workspace.edits();
  const reach = await judgeReach(runtime, owner, spec, edits, earlier ?? []);
  const editsOwner = !isDeepStrictEqual(definition, workspace.owner());
  return {
    spec,
    state: 'waiting',
    targets: edits.map(({ repository, branch, baseCommit, files }) => ({
      repository,
      base: branch,
      baseCommit,
      files: files.map(({ path }) => path),
      diff: files.map((file) => redactedDiff(file, secrets)).join(''),
      pullRequest: null,
    })),
    proof: proofOf([...proof.checks, ...reach.verdict]),
    notes,
    manualPatch,
    alsoReaches: reach.checks.map(({ title }) => title),
    reachChecks: reach.checks,
    editsOwner,
    attemptBefore: incident.attempt,
  };
}

/** A later step is proven in its turn, but one that cannot work at all refutes the plan now. */
export function statusOf(steps: Step[]): Extract<PlanStatus, 'proven' | 'unproven' | 'refuted'> {
  return steps.some(({ proof }) => proof.status === 'refuted')
    ? 'refuted'
    : (steps[0]?.proof.status ?? 'refuted');
}

/** Whether a fresh draft is still what was reviewed. The lines around the edits may have moved. */
export function isAsReviewed(plan: LoadedPlan, draft: Draft, index: number): boolean {
  const [before, after] = [plan.steps[index], draft.steps[index]];
  if (!before || !after) return false;
  const stakes = ({ downtime, dataLoss, addressChange }: Risk): unknown => [
    downtime,
    dataLoss,
    addressChange,
  ];
  return (
    isDeepStrictEqual(changedLines(before), changedLines(after)) &&
    isDeepStrictEqual(stakes(plan.risk), stakes(draft.risk)) &&
    [before.proof.status, 'proven'].includes(after.proof.status)
  );
}

/** Whether a fresh draft may replace an open pull request, whose approvals can outlive the push. */
export function staysWithinReview(plan: LoadedPlan, draft: Draft, index: number): boolean {
  const [before, after] = [plan.steps[index], draft.steps[index]];
  if (!before || !after || (index === 0 && statusOf(draft.steps) === 'refuted')) return false;
  const isReviewed = ({ object }: Passage): boolean =>
    before.spec.passages.some((passage) => sameRef(passage.object, object));
  return (
    isAsReviewed(plan, draft, index) ||
    (after.proof.status === 'proven' &&
      after.spec.passages.every(isReviewed) &&
      isWithin(draft.risk, plan.risk))
  );
}

function changedLines(step: Step): string[] {
  return diffOf(step)
    .split('\n')
    .filter((line) => /^[+-]/.test(line));
}
