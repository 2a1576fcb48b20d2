import type { CheckBody } from '#lib/server/api/schemas/check.ts';

export function pullRequestName({ repository, pullRequest }: CheckBody): string {
  return `${repository.split('/').at(-1)} #${pullRequest.number}`;
}
