import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { type ObjectRef, refKey } from '#lib/base/kube/object.ts';
import type { Refusal } from '#lib/owners/moves.ts';
import type { StepSpec } from '#lib/owners/step.ts';
import type { Change } from '#lib/source/edit/types.ts';
import type { Answers, Facts, Question, Risk } from './types.ts';

export type Draft = Omit<StepSpec, 'purpose'>;

export interface Runbook {
  steps: Draft[];
  cleanUps: Draft[];
}

/** A remedy that applies to one blocked object. */
export interface Fit {
  reason: string;
  risk: Risk;
  /** Where the risk depends on an answer. */
  riskWith?: (answers: Answers) => Risk;
  /** The workloads that must stay stopped until its hook ends, and that another object's hook would start. */
  keepsStopped?: (answers: Answers) => ObjectRef[];
  preferred?: boolean;
  questions?: Question[];
  /** Whether the tool must get as far as a hook, a force flag or an ignore rule. */
  usesMove?: 'once' | 'for-good';
  /** `answers` has every question's answer. `position` counts the objects before this one in the plan. */
  runbook(answers: Answers, position: number): Runbook;
}

/** `risk` is what the remedy would have done, where that is the reason. */
export type Misfit = Refusal & { risk?: Risk };

export interface Remedy {
  id: string;
  title: string;
  summary: string;
  /** Changes whose render `assess` needs to see, as `facts.probed`. */
  probe?(blocked: Diagnosis, facts: Facts): Change[];
  assess(blocked: Diagnosis, facts: Facts): Fit | Misfit;
}

export function trialKey(remedyId: string, blocked: Diagnosis): string {
  return `${remedyId} ${refKey(blocked.object)}`;
}
