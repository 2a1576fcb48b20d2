import { isUtf8 } from 'node:buffer';
import type { Git } from '#lib/clients/git/types.ts';
import type { Comparison } from './types.ts';

export const WITHHELD =
  'The details are withheld, since this owner reads a Secret that they could give away.';

const NAMES_CHARTS = /(^|\/)(Chart|requirements)\.(yaml|lock)$/;

/** Whether the change may bring template code, which could turn a Secret's value into any other text. */
export async function bringsTemplates(git: Git, { repository, after, files }: Comparison): Promise<boolean> {
  const tree = git.repository(repository).tree({ commit: after[0]?.commit ?? '', branch: null });
  return (await tree.readBytes(files))
    .entries()
    .some(
      ([path, bytes]) =>
        NAMES_CHARTS.test(path) || !isUtf8(bytes) || /\{\{|\\(x|u00|U0{6})7b/i.test(bytes.toString()),
    );
}
