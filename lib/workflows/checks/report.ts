import type { Diagnosis, Verdict } from '#lib/analysis/diagnose/types.ts';
import type { Field } from '#lib/base/kube/field.ts';
import { redactFields } from '#lib/base/redact/fields.ts';
import type { Redacted } from '#lib/base/redact/mask.ts';
import type { Risk } from '#lib/forecast/risk.ts';
import type { ForecastEntry, Harm } from '#lib/forecast/types.ts';
import type { OwnerId } from '#lib/owners/types.ts';
import type { Origin } from '#lib/source/trace/types.ts';

export type Cost = Omit<Risk, 'deletes'>;

export interface Suggestion {
  id: string;
  title: string;
  summary: string;
  cost: Cost;
}

export interface CheckHarm extends Pick<Harm, 'text' | 'dataLoss' | 'downtime'> {
  /** Set where data is erased for certain. It stays the same from push to push, while the data does. */
  lossId?: string | undefined;
  /** A forge's account, or the flag of `thaw check`. */
  acceptedBy?: string | undefined;
}

/** What the cluster says to one object. */
export interface CheckResult {
  kind: string;
  name: string;
  namespace: string | null;
  verdict: Verdict;
  fields: (Redacted<Field> & { origin?: Origin | null })[];
  /** Likely culprits that no dry-run has confirmed. They never decide the verdict. */
  inferredFields: Redacted<Field>[];
  /** Null where the cluster could not be asked. */
  action: 'create' | 'update' | 'prune' | null;
  message: string | null;
  /** Where the object is written. */
  file?: string;
  line?: number;
  /** The rest is set for a change to a repository. */
  owner?: OwnerId;
  cluster?: string;
  group?: string;
  /** What gets the object through although an update would not do. `existing`: the base has it already. */
  remedy?: { id: string; setting: string; existing: boolean; cost: Cost };
  /** Why a remedy that is in place does not work. */
  hindrance?: string;
  /** What the sync would do to it, and what follows from that. */
  effect?: ForecastEntry['effect'];
  harms?: CheckHarm[];
  /** Set where the details could give a Secret away. */
  withheld?: true;
  /** The safest remedy first. */
  suggestions?: Suggestion[];
}

/** Input that could not be judged at all. */
export interface CheckError {
  file: string | null;
  line: number | null;
  owner?: OwnerId;
  message: string;
}

export interface CheckReport {
  results: CheckResult[];
  errors: CheckError[];
}

export function resultOf(diagnosis: Diagnosis): CheckResult {
  const { object, live, verdict, basis, judged, message } = diagnosis;
  const fields = redactFields(diagnosis);
  return {
    kind: object.kind,
    name: object.name,
    namespace: object.namespace,
    verdict: judged ? verdict : 'unknown',
    fields: basis === 'dry-run' ? fields : [],
    inferredFields: basis === 'inferred' ? fields : [],
    action: live ? 'update' : judged ? 'create' : null,
    message,
  };
}

/** A known refusal outranks what could not be told: the change must not ship either way. */
export function exitCodeOf({ results, errors }: CheckReport): 0 | 1 | 2 {
  if (results.some(awaitsAcceptance)) return 1;
  if (results.some(({ verdict }) => verdict === 'immutable' || verdict === 'invalid')) return 1;
  return errors.length > 0 || results.some(({ verdict }) => verdict === 'unknown') ? 2 : 0;
}

export function awaitsAcceptance({ harms = [] }: CheckResult): boolean {
  return harms.some(({ lossId, acceptedBy }) => lossId !== undefined && acceptedBy === undefined);
}
