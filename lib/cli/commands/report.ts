import { type Command, Option } from 'commander';
import { REPORT_LIMIT } from '#lib/workflows/reports/types.ts';
import type { ReportFlags } from '../report.ts';

const HELP = `
Examples:
  $ pulumi up --yes 2>&1 | tee deploy.log
  $ thaw report --name storage --outcome failure deploy.log
  $ kubectl apply -f k8s 2>&1 | thaw report --name shop --repository "$REPO" --path k8s --revision "$SHA"
  $ thaw report --name shop --outcome success

The token is read from THAW_TOKEN, else from THAW_ADMIN_TOKEN, and needs the role operator.
A repeated failure is the same incident. Only --outcome success resolves it, and needs no log.

Exit codes:
  0  Thaw took the report, whatever the job's outcome
  2  it did not: no log, a log over ${REPORT_LIMIT} MiB, a wrong token, or no answer`;

export function reportCommand(program: Command): void {
  program
    .command('report')
    .summary("send a deploy job's log to Thaw, which makes incidents of it")
    .description('Send the log of a job that deploys with Pulumi, Helm, kubectl or kapp to a running Thaw.')
    .argument('[file]', 'the log; standard input when there is none, or for -')
    .requiredOption('--name <name>', "the pipeline's name, the same in every run")
    .addOption(new Option('--url <url>', "Thaw's address").env('THAW_URL').makeOptionMandatory())
    .option('--outcome <outcome>', 'success, failure or cancelled; without it, the log decides')
    .option('--cluster <name>', "as Thaw's settings name it (default: Thaw's only cluster)")
    .option('--repository <url>', 'the Git repository, for the line at fault and for pull requests')
    .option('--path <path>', 'the manifests, chart or kustomization in that repository')
    .option('--revision <revision>', 'the commit, branch or tag that was deployed')
    .option('--branch <branch>', 'where pull requests go (default: the default branch)')
    .option('-n, --namespace <namespace>', 'for objects that name none')
    .option('--release <name>', "Helm's release name (default: the live object's)")
    .option('--values <file>', "a Helm values file, from the repository's root; repeatable", append)
    .option('--json', "print Thaw's answer as JSON")
    .addHelpText('after', HELP)
    .action(async (file: string | undefined, flags: ReportFlags) => {
      const { report } = await import('../report.ts');
      await report(file, flags);
    });
}

function append(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
