import { type Command, InvalidArgumentError, Option } from 'commander';
import type { CheckFlags, Format } from '../check.ts';

const FORMATS: Format[] = ['text', 'json', 'markdown', 'sarif', 'github'];

const HELP = `
Examples:
  $ thaw check -f app.yaml
  $ helm template shop ./chart | thaw check -n shop -f -
  $ thaw check --repo . --base origin/main --head HEAD

It reads and dry-runs on the cluster that KUBECONFIG names, and changes nothing.

Exit codes:
  0  every object is accepted
  1  something is immutable or invalid, or the change would erase data
  2  could not tell: unreadable input, no cluster, or no right to dry-run`;

export function checkCommand(program: Command): void {
  program
    .command('check')
    .summary('ask the cluster whether it would accept a change, and which fields block it')
    .description(
      'Ask the cluster whether it would accept these objects, or what a change to a repository renders to, and name the exact fields that cannot change.',
    )
    .option(
      '-f, --filename <file>',
      'YAML or JSON documents; - for standard input; may be repeated',
      (file: string, files?: string[]) => [...(files ?? []), file],
    )
    .option('-n, --namespace <name>', "for objects that name none (default: the context's)")
    .addOption(ofClone('--repo <dir>', 'a clone: check the owners that deploy from its origin'))
    .addOption(ofClone('--base <ref>', 'what the change would be merged into'))
    .addOption(ofClone('--head <ref>', 'the change (default: HEAD)'))
    .addOption(ofClone('--branch <name>', "origin's branch that --base stands for, where that is a commit"))
    .addOption(
      ofClone('--allow-data-loss', 'name the data that the change would erase, but do not fail for it'),
    )
    .option('--context <name>', 'the kubeconfig context to use (default: the current one)')
    .addOption(new Option('--format <format>', 'how to print the results').choices(FORMATS).default('text'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .option('--report <format=file>', 'also write the results to a file; may be repeated', addReport)
    .addHelpText('after', HELP)
    .action(async (flags: CheckFlags) => {
      const { check } = await import('../check.ts');
      process.exitCode = await check(flags);
    });
}

function ofClone(flags: string, description: string): Option {
  return new Option(flags, description).conflicts(['filename', 'namespace']);
}

function addReport(value: string, reports: [Format, string][] = []): [Format, string][] {
  const [, name, file] = /^(\w+)=(.+)$/.exec(value) ?? [];
  const format = FORMATS.find((one) => one === name);
  if (!format || !file)
    throw new InvalidArgumentError(`Write it as sarif=thaw.sarif, with one of ${FORMATS.join(', ')}.`);
  return [...reports, [format, file]];
}
