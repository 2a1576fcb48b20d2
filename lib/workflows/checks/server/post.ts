import { hash } from 'node:crypto';
import { code, link, text } from '#lib/clients/forges/markdown.ts';
import type { CommitStatus, Project } from '#lib/clients/forges/types.ts';
import type { Check, CheckState } from '#lib/store/db/generated/client.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { formatMarkdown } from '../formats/markdown.ts';
import { describeCost, headline, isWorthTelling } from '../formats/words.ts';
import { isFixable, resultKey } from './types.ts';

const CONTEXT = 'thaw';
const STATUSES: Record<CheckState, CommitStatus['state']> = {
  checking: 'pending',
  passed: 'success',
  failed: 'failure',
  unjudged: 'error',
};

function pageOf({ environment }: Runtime, { id }: Check): string {
  return `${environment.url}/checks/${id}`;
}

/** Forges keep every status of a commit, and cap their number, so an unchanged one is not sent again. */
export async function postStatus(
  runtime: Runtime,
  project: Project,
  check: Check,
  description: string,
): Promise<void> {
  const status = { context: CONTEXT, state: STATUSES[check.state], description, url: pageOf(runtime, check) };
  const posted = hash('sha1', JSON.stringify([check.headCommit, status]), 'base64');
  if (posted === check.posted) return;
  await project.setStatus(check.headCommit, status);
  await runtime.db.check.update({ where: { id: check.id }, data: { posted } });
}

export async function postOutcome(runtime: Runtime, project: Project, check: Check): Promise<void> {
  const { report, headCommit } = check;
  const page = pageOf(runtime, check);
  const body = formatMarkdown(report, {
    line: ({ repository, revision, file, line }) =>
      runtime.forges.project(repository)?.fileUrl(revision, file, line),
    fix: (result) => (isFixable(check, result) ? `${page}?fix=${resultKey(result)}` : undefined),
  });
  const planned = await costOfPlan(runtime, check);
  const hasNews = report.errors.length > 0 || report.results.some(isWorthTelling) || planned.length > 0;
  const isTurnedAway = check.fromFork && !runtime.settings.checks.forks;
  const footer = `Checked at ${code(headCommit.slice(0, 7))}. ${link('All results', page)}`;
  try {
    const comment = [body.trimEnd(), ...planned, footer].join('\n\n');
    await project.keepComment(check.number, 'check', comment, { create: hasNews && !isTurnedAway });
  } finally {
    await postStatus(runtime, project, check, headline(report));
  }
}

/** A remedy such as a rename leaves no refused object behind to tell its cost by, but its plan knows. */
async function costOfPlan({ db }: Runtime, { headBranch, url, state, report }: Check): Promise<string[]> {
  const [, start] = /^thaw\/.+-([\da-f]{8})-\d+$/.exec(headBranch) ?? [];
  if (!start || state !== 'passed' || report.results.some(({ remedy }) => remedy)) return [];
  const plans = await db.plan.findMany({ where: { id: { startsWith: start } } });
  return plans
    .filter(({ steps }) =>
      steps.some(
        ({ spec, targets }) =>
          spec.purpose === 'fix' && targets.some(({ pullRequest }) => pullRequest?.url === url),
      ),
    )
    .filter(({ risk }) => risk.downtime !== 'none' || risk.dataLoss !== 'none' || risk.addressChange)
    .map(({ remedy, risk }) => text(`This carries the remedy ${remedy}. Cost: ${describeCost(risk)}.`));
}
