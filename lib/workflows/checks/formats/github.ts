import type { CheckReport } from '../report.ts';
import { annotationsOf, RULES } from './annotations.ts';
import { printable } from './text.ts';
import { headline } from './words.ts';

const COMMANDS = { error: 'error', warning: 'warning', note: 'notice' };

/** Workflow commands. No text from a cluster or a repository can start a line, and so a command of its own. */
export function formatGithub(report: CheckReport): string {
  const commands = annotationsOf(report).map(({ rule, level, message, file, line }) => {
    const properties = Object.entries({ file, line, title: RULES[rule] }).flatMap(([key, value]) =>
      value ? [`${key}=${escaped(String(value), /[%\r\n:,]/g)}`] : [],
    );
    return `::${COMMANDS[level]} ${properties.join(',')}::${escaped(message, /[%\r\n]/g)}`;
  });
  // The runner still obeys its older form, `##[command]`, anywhere in an ordinary line.
  return [...commands, `thaw: ${printable(headline(report)).replaceAll('##[', '## [')}`, ''].join('\n');
}

function escaped(text: string, special: RegExp): string {
  return text.replace(special, encodeURIComponent);
}
