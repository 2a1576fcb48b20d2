import { describeRef } from '#lib/base/kube/object.ts';
import { risksData } from '../losses.ts';
import { awaitsAcceptance, type CheckReport, type CheckResult } from '../report.ts';
import { adviceOn, harmsTold, isWorthTelling, needsAttention, showValue } from './words.ts';

export const RULES = {
  'immutable-field': 'A field cannot change after creation',
  'invalid-object': 'The object would be refused',
  'not-judged': 'The change could not be judged',
  'data-loss': 'The sync would lose data, or may',
  'remedy-in-place': 'A remedy gets the change through',
  pruned: 'The object would be pruned',
  harm: 'The sync would disturb something that runs',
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
  if (awaitsAcceptance(result)) return { rule: 'data-loss', level: 'error' };
  if (result.verdict === 'accepted') {
    if (risksData(result)) return { rule: 'data-loss', level: 'warning' };
    if (result.remedy) return { rule: 'remedy-in-place', level: 'note' };
    const level = needsAttention(result) ? 'warning' : 'note';
    return { rule: result.effect === 'prune' ? 'pruned' : 'harm', level };
  }
  const rules = { immutable: 'immutable-field', invalid: 'invalid-object', unknown: 'not-judged' } as const;
  return { rule: rules[result.verdict], level: 'error' };
}

function annotate(result: CheckResult): Annotation[] {
  const { owner, cluster, fields, file = null, line = null } = result;
  const subject = describeRef(result) + (owner ? ` (${describeRef(owner)}, to ${cluster})` : '');
  const saying = (what: string | null): string =>
    [`${subject}:`, ...harmsTold(result), what, ...adviceOn(result)].filter(Boolean).join(' ');
  const said = result.effect === 'prune' ? 'It would be pruned.' : result.message;
  if (fields.length === 0) return [{ ...kindOf(result), message: saying(said), file, line }];
  return fields.map(({ path, live, desired, origin }) => ({
    ...kindOf(result),
    message: saying(`${path} cannot change from ${showValue(live)} to ${showValue(desired)}.`),
    file: origin?.file ?? file,
    line: origin?.line ?? line,
  }));
}
