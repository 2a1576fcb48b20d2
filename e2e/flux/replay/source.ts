import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { textAt } from '#lib/base/kube/read.ts';
import type { Reconciler, Replay } from './control.ts';
import { replayStatus } from './status.ts';

/** Stands in for source-controller, for public repositories that are followed by branch. */
export function replayedSource({ kube, dir }: Replay): Reconciler {
  return {
    kind: 'GitRepository',
    async reconcile(source) {
      const url = textAt(source, 'spec', 'url') ?? '';
      const branch = textAt(source, 'spec', 'ref', 'branch') ?? 'master';
      const clone = join(dir, `${source.metadata.uid}.git`);
      if (!existsSync(clone)) await execa`git init --bare ${clone}`;
      await execa`git -C ${clone} fetch --no-auto-maintenance ${url} +${branch}:${branch}`;
      const revision = `${branch}@sha1:${(await execa`git -C ${clone} rev-parse ${branch}`).stdout}`;
      await replayStatus(kube, source, 'source-ready', { revision });
      return undefined;
    },
  };
}

/** Writes the files of a GitRepository's present revision into an existing folder. */
export async function unpack({ dir }: Replay, source: KubeObject, folder: string): Promise<void> {
  const commit = textAt(source, 'status', 'artifact', 'revision')?.slice(-40) ?? '';
  await execa`git -C ${join(dir, `${source.metadata.uid}.git`)} archive ${commit}`.pipe`tar -x -C ${folder}`;
}
