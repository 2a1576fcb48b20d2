import { z } from 'zod';
import { branchSchema, pullSchema, toPullRequest } from '../github/schema.ts';
import type { PullRequestDetail } from '../types.ts';

export const labelsSchema = z.array(z.object({ name: z.string() }));

export const pullRequestSchema = pullSchema
  .extend({ head: branchSchema.extend({ label: z.string() }), merge_base: z.string() })
  .transform((pull): PullRequestDetail => {
    const behind = pull.merge_base !== pull.base.sha;
    return {
      // Once the branch is deleted, only `label` still holds its name.
      ...toPullRequest({ ...pull, head: { ...pull.head, ref: pull.head.label } }),
      behind,
      // `mergeable` is false for every draft too, and for a moment while Gitea checks.
      conflicts: behind && (pull.draft ? null : !pull.mergeable),
    };
  });
