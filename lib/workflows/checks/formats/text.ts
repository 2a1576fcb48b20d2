import type { Colors } from 'picocolors/types';
import type { Verdict } from '#lib/analysis/diagnose/types.ts';
import { describeRef } from '#lib/base/kube/object.ts';
import type { CheckError, CheckReport, CheckResult } from '../report.ts';
import { adviceOn, placeOf, showValue } from './words.ts';

const VERDICTS: Verdict[] = ['immutable', 'invalid', 'unknown', 'accepted'];
const COLOURS = { accepted: 'green', immutable: 'red', invalid: 'red', unknown: 'yellow' } as const;
const INDENT = ' '.repeat(11);
const LONGEST_MESSAGE = 1000;

/** The results for a terminal. Errors are apart: they go to standard error. */
export function formatText({ results, errors }: CheckReport, colors: Colors): string {
  if (results.length === 0)
    return errors.length > 0 ? '' : 'The change alters nothing that an owner deploys.\n';
  const counts = Map.groupBy(results, ({ verdict }) => verdict);
  const summary = VERDICTS.flatMap((verdict) => {
    const count = counts.get(verdict)?.length;
    return count ? [colors[COLOURS[verdict]](`${count} ${verdict}`)] : [];
  });
  if (errors.length > 0)
    summary.push(colors.yellow(`${errors.length} ${errors.length > 1 ? 'errors' : 'error'}`));
  return [...results.flatMap((result) => linesOf(result, colors)), '', summary.join(', '), ''].join('\n');
}

export function formatError({ file, line, message }: CheckError): string {
  return printable([placeOf(file, line), message].filter(Boolean).join(': '), LONGEST_MESSAGE);
}

function linesOf(result: CheckResult, colors: Colors): string[] {
  const { verdict, fields, inferredFields, message } = result;
  const notes = [
    result.action === 'create' && '(new)',
    placeOf(result.file, result.line),
    result.owner && `${describeRef(result.owner)}, to ${result.cluster}`,
  ].filter(Boolean);
  const heading = [
    colors[COLOURS[verdict]](verdict.padEnd(INDENT.length - 2)),
    colors.bold(printable(describeRef(result))),
    colors.dim(printable(notes.join('  '))),
  ];
  const describe = ({ path, live, desired, origin }: CheckResult['fields'][number]): string =>
    colors.bold(printable(path)) +
    printable(`: ${showValue(live)} -> ${showValue(desired)}`) +
    (origin ? colors.dim(printable(`  ${placeOf(origin.file, origin.line)}`)) : '');
  const details = [
    ...fields.map(describe),
    // Beside exact fields the server's words add little, and they may be a dump of the whole object.
    ...(message
      ? [fields.length > 0 ? colors.dim(printable(message, 200)) : printable(message, LONGEST_MESSAGE)]
      : []),
    ...(inferredFields.length > 0
      ? [colors.yellow('Likely immutable (inferred, not confirmed by a dry-run):')]
      : []),
    ...inferredFields.map((field) => `  ${describe(field)}`),
    ...adviceOn(result).map((line) => printable(line)),
  ];
  return [heading.join('  '), ...details.map((line) => INDENT + line)];
}

/** One line, with nothing in it that a terminal would obey. */
export function printable(text: string, limit = Infinity): string {
  const line = text.replaceAll(/[\p{Cc}\u2028\u2029]+/gu, ' ');
  return line.length > limit ? `${line.slice(0, limit)}...` : line;
}
