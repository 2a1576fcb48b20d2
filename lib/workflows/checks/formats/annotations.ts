import { describeRef } from '#lib/base/kube/object.ts';
import type { CheckReport, CheckResult } from '../report.ts';
import { adviceOn, isWorthTelling, risksData, showValue } from './words.ts';

export const RULES = {
  'immutable-field': 'A field cannot change after creation',
  'invalid-object': 'The object would be refused',
  'not-judged': 'The change could not be judged',
  'data-loss': 'Something that holds data would be recreated',
  'remedy-in-place': 'A remedy gets the change through',
};

/** One remark on one line, which is what SARIF and GitHub's annotations are made of. */
export interface Annotation {
  rule: keyof typeof RULES;
  level: 'error' | 'warning' | 'note';
  message: string;
  file: string | null;
  line: number | null;
}

export function annotationsOf({ results, errors }: CheckReport): Annotation[] {
  return [
    ...results.filter(isWorthTelling).flatMap(annotate),
    ...errors.map(({ file, line, message }): Annotation => ({
      rule: 'not-judged',
      level: 'error',
      message,
      file,
      line,
    })),
  ];
}

function kindOf(result: CheckResult): Pick<Annotation, 'rule' | 'level'> {
  if (risksData(result)) return { rule: 'data-loss', level: 'warning' };
  if (result.verdict === 'accepted') return { rule: 'remedy-in-place', level: 'note' };
  const rules = { immutable: 'immutable-field', invalid: 'invalid-object', unknown: 'not-judged' } as const;
  return { rule: rules[result.verdict], level: 'error' };
}

function annotate(result: CheckResult): Annotation[] {
  const { owner, cluster, fields, file = null, line = null } = result;
  const subject = describeRef(result) + (owner ? ` (${describeRef(owner)}, to ${cluster})` : '');
  const saying = (what: string | null): string =>
    [`${subject}:`, what, ...adviceOn(result)].filter(Boolean).join(' ');
  if (fields.length === 0) return [{ ...kindOf(result), message: saying(result.message), file, line }];
  return fields.map(({ path, live, desired, origin }) => ({
    ...kindOf(result),
    message: saying(`${path} cannot change from ${showValue(live)} to ${showValue(desired)}.`),
    file: origin?.file ?? file,
    line: origin?.line ?? line,
  }));
}
