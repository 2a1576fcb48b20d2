import { classify } from '#lib/analysis/classify/classify.ts';
import type { Finding } from '#lib/analysis/classify/types.ts';
import { IMMUTABLE_FIELD } from '#lib/base/kube/field.ts';
import type { LabelledMessage } from './cases.ts';

/** The counts of a set, and the ids of what went wrong. */
export interface Score {
  immutable: number;
  others: number;
  missed: string[];
  /** Caught, but with an object, a field or an enforcer wrong, missing or extra. */
  inexact: string[];
  falseAlarms: string[];
  wrongCause: string[];
}

export function score(messages: readonly LabelledMessage[]): Score {
  const results = messages.map((label) => ({ label, answer: classify(label.message) }));
  const immutable = results.filter(({ label }) => label.immutable);
  const others = results.filter(({ label }) => !label.immutable);
  const ids = (rows: typeof results): string[] => rows.map(({ label }) => label.id);
  return {
    immutable: immutable.length,
    others: others.length,
    missed: ids(immutable.filter(({ answer }) => answer.cause !== IMMUTABLE_FIELD)),
    inexact: ids(
      immutable.filter(
        ({ label, answer }) => answer.cause === IMMUTABLE_FIELD && !isExact(label, answer.findings),
      ),
    ),
    falseAlarms: ids(others.filter(({ answer }) => answer.cause === IMMUTABLE_FIELD)),
    wrongCause: ids(
      others.filter(({ label, answer }) => label.cause !== undefined && label.cause !== answer.cause),
    ),
  };
}

function isExact(label: LabelledMessage, findings: Finding[]): boolean {
  const agrees = (expected: unknown, found: unknown): boolean => expected === undefined || expected === found;
  return (
    findings.length === label.findings.length &&
    label.findings.every(({ kind, name, fields, enforcedBy }) =>
      findings.some(
        (found) =>
          agrees(kind, found.kind) &&
          agrees(name, found.name) &&
          agrees(enforcedBy, found.enforcedBy) &&
          agrees(fields?.toSorted().join(), (found.reportedFields ?? []).toSorted().join()),
      ),
    )
  );
}
