import { isDeepStrictEqual } from 'node:util';
import { Problem } from '#lib/base/errors/problem.ts';
import { sameRef } from '#lib/base/kube/object.ts';
import { redactedDiff } from '#lib/base/redact/diff.ts';
import { secretValuesOf } from '#lib/base/redact/known.ts';
import { remembering } from '#lib/clients/cluster/remembering.ts';
import { isWithin, type Risk, riskOf, riskOfForecast } from '#lib/forecast/risk.ts';
import type { Passage, StepSpec } from '#lib/owners/step.ts';
import type { ObservedOwner } from '#lib/owners/types.ts';
import { assess } from '#lib/remedies/assess.ts';
import { remedyNamed } from '#lib/remedies/catalogue.ts';
import { offerRemedies, whatKeepsData } from '#lib/remedies/offers.ts';
import { planRemedy } from '#lib/remedies/plan.ts';
import type { Trial } from '#lib/remedies/trial.ts';
import type { Context } from '#lib/remedies/types.ts';
import type { RepositoryEdit } from '#lib/source/edit/types.ts';
import type { PlanStatus } from '#lib/store/db/generated/client.ts';
import { whyNotBlocked } from '#lib/workflows/incidents/conclude.ts';
import {
  diagnosisOf,
  examine,
  type Grounds,
  groundsFor,
  requireOwner,
} from '#lib/workflows/incidents/examine.ts';
import { examinePullRequest } from '#lib/workflows/incidents/pull-request.ts';
import { groundsWithoutSource, whyNoSource } from '#lib/workflows/incidents/without-source.ts';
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

const DAY_MS = 86_400_000;
/** A hook lasts this long, and gets a new last day while its pull request is open and that comes near. */
const HOOK_DAYS = { full: 14, least: 3 };

export async function draftStep(runtime: Runtime, plan: LoadedPlan, index: number): Promise<Draft> {
  const owner = await requireOwner(runtime, plan.incident.owner);
  const spec = plan.steps[index]?.spec;
  if (index === 0 || !spec) return draftWhole(runtime, plan, owner);
  const context: Context = {
    owner,
    workspace: await runtime.workspaces.open(owner, 'latest'),
    cluster: owner.destination && remembering(owner.destination),
    hook: runtime.settings.remedies.hook,
  };
  const { step, trial } = await realise(runtime, plan, context, { spec, index, earlier: [] });
  const risk =
    trial && spec.purpose === 'fix' ? riskOf(plan.risk, riskOfForecast(trial.forecast)) : plan.risk;
  return { steps: plan.steps.with(index, step), risk, edits: trial?.proposal.edits ?? [] };
}

/** Later steps are previews, made on top of the earlier ones' edits and forecasts. */
async function draftWhole(runtime: Runtime, plan: LoadedPlan, owner: ObservedOwner): Promise<Draft> {
  const { incident, answers } = plan;
  const { context, facts } = await groundsOf(runtime, plan, owner);
  const remedy = remedyNamed(plan.remedy);
  const fit = assess(remedy, facts.blocked, facts);
  if ('refusal' in fit)
    throw new Problem('conflict', `The remedy ${remedy.id} is not available. ${fit.refusal}`);
  const { steps: specs, trials, risk } = await planRemedy(context, facts, remedy, fit, answers);
  if (facts.unseen || specs.some(({ paste }) => paste)) {
    const steps = specs.map((spec, index) => ({
      ...stepByHand(spec, facts, incident.attempt),
      forecast: trials[index]?.forecast.entries,
    }));
    return { steps, risk, edits: [] };
  }

  const steps: Step[] = [];
  const earlier: Trial[] = [];
  for (const [index, spec] of specs.entries()) {
    const { step, trial } = await realise(runtime, plan, context, { spec, index, earlier });
    steps.push(
      index === 0
        ? { ...step, spec: { ...spec, changes: [], hook: spec.hook && { ...spec.hook, tasks: [] } } }
        : step,
    );
    if (!trial) break;
    earlier.push(trial);
  }
  const isConfirmed =
    risk.dataLoss === 'none' ||
    (risk.dataLoss === 'possible' && answers.confirmName === facts.blocked.object.name);
  const [first, ...later] = steps;
  if (isConfirmed || !first) return { steps, risk, edits: earlier[0]?.proposal.edits ?? [] };
  const confirm =
    risk.dataLoss === 'possible' ? 'To accept that, make a new plan and type the name of the object.' : '';
  const detail =
    `This ${confirm ? 'could lose' : 'would destroy'} data. ${whatKeepsData(await offerRemedies(context, facts))} ${confirm}`.trim();
  const proof = proofOf([{ title: 'The data is kept', outcome: 'failed', detail }, ...first.proof.checks]);
  return { steps: [{ ...first, proof }, ...later], risk, edits: [] };
}

async function groundsOf(runtime: Runtime, { incident }: LoadedPlan, owner: ObservedOwner): Promise<Grounds> {
  const noSource = await whyNoSource(runtime, owner, [incident]);
  const unseen = noSource && (await groundsWithoutSource(runtime, owner, incident, noSource.reason));
  if (unseen) return unseen;
  const examination =
    (await examinePullRequest(runtime, incident)) ?? (await examine(runtime, owner, 'latest', [incident]));
  const blocked = await diagnosisOf(examination, incident);
  if (blocked?.verdict !== 'immutable') {
    const why = blocked ? whyNotBlocked(blocked) : 'The newest commit no longer holds the object.';
    throw new Problem(blocked?.verdict === 'unknown' ? 'unavailable' : 'conflict', why);
  }
  return groundsFor(runtime, examination, blocked, incident.wanted);
}

function lastDayOf(step: Step | undefined): string {
  const inDays = (days: number): string =>
    new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10).replaceAll('-', '');
  return step?.expires && step.expires >= inDays(HOOK_DAYS.least) ? step.expires : inDays(HOOK_DAYS.full);
}

/** `earlier` is for a preview: the steps before it, which are not merged yet. */
async function realise(
  runtime: Runtime,
  plan: LoadedPlan,
  context: Context,
  { spec, index, earlier }: { spec: StepSpec; index: number; earlier: Trial[] },
): Promise<{ step: Step; trial: Trial | null }> {
  const following = earlier.at(-1);
  const start = following?.workspace ?? context.workspace;
  const expires = spec.hook && lastDayOf(plan.steps[index]);
  const { proof, notes, manualPatch, trial } = await proveStep(context, spec, { following, expires });
  const { objects, hooks } = await start.render();
  const secrets = secretValuesOf([...objects, ...hooks]);
  const edits = trial?.proposal.edits ?? [];
  const reach = await judgeReach(
    runtime,
    context.owner,
    edits,
    earlier.flatMap(({ proposal }) => proposal.edits),
  );
  const step: Step = {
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
    forecast: trial?.forecast.entries ?? [],
    expires,
    notes,
    manualPatch,
    alsoReaches: reach.checks.map(({ title }) => title),
    reachChecks: reach.checks,
    editsOwner: trial !== null && !isDeepStrictEqual(start.owner(), trial.proposal.owner),
    attemptBefore: plan.incident.attempt,
  };
  return { step, trial };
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
