import type { PullRequest } from '#lib/clients/forges/types.ts';
import type { Risk as RemedyRisk } from '#lib/forecast/risk.ts';
import type { ForecastEntry } from '#lib/forecast/types.ts';
import type { ProofCheck, StepSpec } from '#lib/owners/step.ts';
import type { Answers as GivenAnswers, Proof } from '#lib/remedies/types.ts';
import type { Actor as Person } from '#lib/store/audit/act.ts';
import type { Plan } from '#lib/store/db/generated/client.ts';
import type { OwnedIncident } from '#lib/store/incidents/rows.ts';

/** A step's edits to one repository. */
export interface StepTarget {
  repository: string;
  /** Null when the owner follows a tag or a commit. */
  base: string | null;
  baseCommit: string;
  files: string[];
  diff: string;
  pullRequest: PullRequest | null;
}

export interface Step {
  /** The first step's `changes` are not stored: they can hold live values, and are worked out again. */
  spec: StepSpec;
  /** `opening` is stored before the forge is asked, so that a crash in between is picked up again. */
  state: 'waiting' | 'opening' | 'open' | 'merged' | 'done' | 'closed';
  targets: StepTarget[];
  proof: Proof;
  /** Empty for a step that release 0.1 drafted, until it is proven again. */
  forecast?: ForecastEntry[];
  /** The last day of its hook, as `YYYYMMDD`. */
  expires?: string | undefined;
  notes: string[];
  manualPatch: string | null;
  alsoReaches: string[];
  /** What the step does to each of those, under its line as the title. Apart from the proof, which any team reads. */
  reachChecks?: ProofCheck[];
  /** Whether the owner's own definition changes, which its parent must then deliver. */
  editsOwner: boolean;
  /** The sync that had failed when this step was opened. */
  attemptBefore: string | null;
  /** Set once its verification has been reported as failed. */
  hasFailed?: boolean;
}

declare global {
  namespace PrismaJson {
    type Actor = Person;
    type Answers = GivenAnswers;
    type Risk = RemedyRisk;
    type Steps = Step[];
  }
}

export type LoadedPlan = Plan & { incident: OwnedIncident };

/** The first step that is not done. */
export function currentStep({ steps }: Pick<Plan, 'steps'>): { step: Step; index: number } | null {
  const index = steps.findIndex(({ state }) => state !== 'done');
  const step = steps[index];
  return step ? { step, index } : null;
}

export function diffOf({ targets }: Step): string {
  return targets.map(({ diff }) => diff).join('');
}

/** Text to paste, which no pull request carries. */
export function isByHand({ manualPatch, targets }: Step): boolean {
  return manualPatch !== null && targets.length === 0;
}

export function needsAcknowledgement(plan: Plan): boolean {
  const step = currentStep(plan)?.step;
  const isReady = step?.state === 'waiting' && step.proof.status === 'unproven' && !isByHand(step);
  return isReady && (plan.status === 'unproven' || plan.status === 'open');
}

/** Drops what else a forge tells of a pull request, such as its description. */
export function storedPullRequest(pull: PullRequest): PullRequest {
  const { number, url } = pull;
  if (pull.state !== 'merged') return { number, url, state: pull.state };
  return { number, url, state: 'merged', landedCommit: pull.landedCommit, mergedBy: pull.mergedBy };
}
