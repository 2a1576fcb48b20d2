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
  if (!isPublic) return 'everything';
  try {
    return author !== null && (await project.mayWrite(author)) ? 'everything' : 'verdict';
  } catch (error) {
    if (!(error instanceof Problem && error.kind === 'forbidden')) throw error;
    log.warn({ error }, "A pull request's author is taken for a stranger");
    return 'verdict';
  }
}
