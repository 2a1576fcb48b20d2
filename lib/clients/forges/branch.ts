import type { PullRequestSettings } from '#lib/base/config/sections/pull-requests.ts';
import { Problem } from '#lib/base/errors/problem.ts';
import type { NewCommit, Repository } from '#lib/clients/git/types.ts';
import { composeCommitMessage, type Requester } from './commit-message.ts';

export interface BranchContent {
  head: string;
  base: string;
  baseCommit: string;
  files: NewCommit['files'];
  commitMessage: string;
  requestedBy: Requester | null;
}

export type BranchOutcome = 'created' | 'regenerated' | 'unchanged' | 'edited-by-others' | 'missing';

const ATTEMPTS = 3;

/** Makes the branch one commit of Thaw's on top of the base, unless somebody else has committed to it. */
export async function writeBranch(
  repository: Repository,
  content: BranchContent,
  settings: PullRequestSettings,
  { create }: { create: boolean },
): Promise<BranchOutcome> {
  const commit = await commitContent(repository, content, settings);
  for (let attempt = 1; ; attempt++) {
    const tip = await repository.fetchRef(`refs/heads/${content.head}`);
    if (!tip && !create) return 'missing';
    if (tip) {
      // Thaw never commits on another's work, and a commit, amend or rebase of theirs shows at the tip.
      const { author, committer, parents } = await repository.commit(tip);
      if (author.email !== settings.author.email || committer.email !== settings.author.email)
        return 'edited-by-others';
      const onBase = parents.join() === content.baseCommit;
      if (onBase && (await repository.changedFiles(tip, commit)).length === 0) return 'unchanged';
    }
    try {
      await repository.push({ branch: content.head, commit, expected: tip });
      return tip ? 'regenerated' : 'created';
    } catch (error) {
      const lostLease = error instanceof Problem && error.kind === 'conflict';
      if (!lostLease || attempt === ATTEMPTS) throw error;
    }
  }
}

async function commitContent(
  repository: Repository,
  { base, baseCommit, files, commitMessage, requestedBy }: BranchContent,
  settings: PullRequestSettings,
): Promise<string> {
  // The cache may have been lost since the plan was proven.
  await repository.resolve(baseCommit);
  const commit = await repository.commitFiles({
    base: baseCommit,
    files,
    message: composeCommitMessage(commitMessage, requestedBy, settings),
    author: settings.author,
    signing: settings.signing,
  });
  if ((await repository.changedFiles(baseCommit, commit)).length > 0) return commit;
  throw new Problem(
    'conflict',
    `${base} already has this change, so there is nothing to propose. Wait for the next sync.`,
  );
}
