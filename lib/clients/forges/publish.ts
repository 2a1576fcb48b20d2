import { setTimeout as sleep } from 'node:timers/promises';
import type { PullRequestSettings } from '#lib/base/config/sections/pull-requests.ts';
import { messageOf, Problem } from '#lib/base/errors/problem.ts';
import { withoutCredentials } from '#lib/base/redact/text.ts';
import type { Git } from '#lib/clients/git/types.ts';
import { type BranchContent, writeBranch } from './branch.ts';
import { text } from './markdown.ts';
import type { Forges, Project, PullRequestDetail } from './types.ts';

export interface Publisher {
  git: Git;
  forges: Forges;
  settings: { pullRequests: PullRequestSettings };
}

export interface Proposal extends BranchContent {
  repository: string;
  /** Plain text. */
  title: string;
  /** Markdown. */
  body: string;
}

/** `warnings` tell of labels and reviewers that the forge refused. */
export type Published = PullRequestDetail & { warnings: string[] };

export type Refreshed = PullRequestDetail & {
  outcome: 'regenerated' | 'unchanged' | 'edited-by-others' | 'not-open';
};

const RIVAL_GRACE_MS = 2000;
const underWay = new Map<string, Promise<Published>>();

/** Opens the pull request for `proposal.head`, or gives the one that the branch has or had. Safe to repeat after a crash. */
export async function publishPullRequest(publisher: Publisher, proposal: Proposal): Promise<Published> {
  const project = projectFor(publisher, proposal);
  const key = `${project.key} ${proposal.head}`;
  const publishing =
    underWay.get(key) ?? publish(publisher, project, proposal).finally(() => underWay.delete(key));
  underWay.set(key, publishing);
  return publishing;
}

/** Regenerates an open pull request's branch, title and description from a proposal on a newer base. */
export async function refreshPullRequest(publisher: Publisher, proposal: Proposal): Promise<Refreshed> {
  const project = projectFor(publisher, proposal);
  const pull =
    (await project.pullRequestFrom(proposal.head)) ??
    // Another account may have opened it, such as Thaw's before its token was changed.
    (await project.openPullRequests()).find(
      ({ head, fromFork }) => head.branch === proposal.head && !fromFork,
    );
  if (!pull) {
    throw new Problem(
      'not-found',
      `${project.url} has no pull request from ${proposal.head}. Open the plan again.`,
    );
  }
  if (pull.state !== 'open') return { ...pull, outcome: 'not-open' };

  const repository = publisher.git.repository(proposal.repository);
  const outcome = await writeBranch(repository, proposal, publisher.settings.pullRequests, { create: false });
  if (outcome === 'missing') return { ...pull, outcome: 'not-open' };
  if (outcome === 'edited-by-others') {
    await project.keepComment(
      pull.number,
      'edited',
      'Somebody else has committed to this branch, so Thaw will not update it any more. The proof above covers only the commit that Thaw made.',
    );
    return { ...pull, outcome };
  }
  await project.edit(pull.number, { title: proposal.title, body: describe(proposal) });
  return {
    ...(await project.pullRequest(pull.number)),
    outcome: outcome === 'unchanged' ? outcome : 'regenerated',
  };
}

async function publish(publisher: Publisher, project: Project, proposal: Proposal): Promise<Published> {
  const pull = (await project.pullRequestFrom(proposal.head)) ?? (await open(publisher, project, proposal));
  const warnings =
    pull.state === 'open' ? await decorate(project, pull.number, publisher.settings.pullRequests) : [];
  return { ...pull, warnings };
}

async function open(
  { git, settings }: Publisher,
  project: Project,
  proposal: Proposal,
): Promise<PullRequestDetail> {
  const { repository, head, base, title } = proposal;
  const outcome = await writeBranch(git.repository(repository), proposal, settings.pullRequests, {
    create: true,
  });
  if (outcome === 'edited-by-others') {
    throw new Problem(
      'conflict',
      `The branch ${head} of ${project.url} holds somebody else's commits, which Thaw will not overwrite. Delete or rename it, then try again.`,
    );
  }
  // Whoever pushed the branch has either crashed or is about to open the pull request.
  if (outcome !== 'created') await sleep(RIVAL_GRACE_MS);
  return project.createPullRequest({
    head,
    base,
    title,
    body: describe(proposal),
    draft: settings.pullRequests.draft,
  });
}

/** A misspelt reviewer must not hold up a fix. */
async function decorate(
  project: Project,
  number: number,
  { labels, reviewers }: PullRequestSettings,
): Promise<string[]> {
  const warnings: string[] = [];
  const warn = (what: string) => (error: unknown) => warnings.push(`${what}: ${messageOf(error)}`);
  if (labels.length > 0) await project.addLabels(number, labels).catch(warn('The labels were not added'));
  for (const reviewer of reviewers) {
    await project.requestReview(number, reviewer).catch(warn(`${reviewer} was not asked to review`));
  }
  return warnings;
}

function describe({ body, requestedBy }: Proposal): string {
  return requestedBy ? `${body.trim()}\n\nRequested by ${text(requestedBy.name)}` : body.trim();
}

function projectFor({ forges }: Publisher, { repository, head, base }: Proposal): Project {
  if (head === base)
    throw new Problem('invalid', `Thaw never pushes to ${base} itself. Name another branch.`);
  const project = forges.project(repository);
  if (project) return project;
  throw new Problem(
    'invalid',
    `No configured forge hosts ${withoutCredentials(repository)}, so Thaw cannot open a pull request there. Add its forge under "forges" in the settings file.`,
  );
}

/** Brings the title and description in line with a proposal, and leaves the branch alone. */
export async function describePullRequest(
  publisher: Publisher,
  pull: PullRequestDetail,
  proposal: Proposal,
): Promise<void> {
  const body = describe(proposal);
  if (pull.body.trim() !== body || !pull.title.endsWith(proposal.title))
    await projectFor(publisher, proposal).edit(pull.number, { title: proposal.title, body });
}
