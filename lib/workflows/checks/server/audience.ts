import { Problem } from '#lib/base/errors/problem.ts';
import { log } from '#lib/base/log/log.ts';
import type { Project } from '#lib/clients/forges/types.ts';
import type { Check } from '#lib/store/db/generated/client.ts';

/** How much of a check goes to its pull request. */
export type Disclosure = 'nothing' | 'verdict' | 'everything';

/** Asked for each run, since a repository's visibility and its members change. */
export async function disclosureFor(project: Project, { author }: Check): Promise<Disclosure> {
  const { mayPush, isPublic } = await project.access();
  if (!mayPush) return 'nothing';
  return !isPublic || (await isWriter(project, author)) ? 'everything' : 'verdict';
}

/** False where the forge will not tell. */
export async function isWriter(project: Project, account: string | null): Promise<boolean> {
  try {
    return account !== null && (await project.mayWrite(account));
  } catch (error) {
    if (!(error instanceof Problem && error.kind === 'forbidden')) throw error;
    log.warn({ error }, "An account on a pull request is taken for a stranger's");
    return false;
  }
}
