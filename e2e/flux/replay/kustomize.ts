import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '#lib/base/errors/problem.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { getAt, setAt } from '#lib/base/kube/path.ts';
import { listAt, mapAt, textAt } from '#lib/base/kube/read.ts';
import { type Kube, until } from '../../lab/index.ts';
import { fluxBuild } from '../build.ts';
import { applyAll, findLive, inventoryEntry } from './apply.ts';
import { type Reconciler, type Replay, seconds } from './control.ts';
import { unpack } from './source.ts';
import { replayStatus } from './status.ts';

/** Stands in for kustomize-controller: the real `flux build`, real dry-runs and applies, recorded statuses. */
export function replayedKustomize(replay: Replay): Reconciler {
  const { kube, dir } = replay;
  const builds = new Map<string, KubeObject[]>();
  const sourceOf = (owner: KubeObject): Promise<KubeObject> =>
    kube.get(
      'GitRepository',
      owner.metadata.namespace ?? null,
      textAt(owner, 'spec', 'sourceRef', 'name') ?? '',
    );
  const revisionOf = (source: KubeObject): string | undefined =>
    textAt(source, 'status', 'artifact', 'revision');

  async function build(owner: KubeObject, source: KubeObject): Promise<KubeObject[]> {
    const inlined = await withVariablesInline(kube, owner);
    const key = JSON.stringify([owner.metadata.uid, inlined.spec, revisionOf(source)]);
    const known = builds.get(key);
    if (known) return known;
    const folder = await mkdtemp(join(dir, 'files-'));
    await unpack(replay, source, folder);
    const objects = await fluxBuild(inlined, folder).finally(() => rm(folder, { recursive: true }));
    builds.set(key, objects);
    return objects;
  }

  return {
    kind: 'Kustomization',
    trigger: async (owner) => revisionOf(await sourceOf(owner)),
    async reconcile(owner) {
      const source = await sourceOf(owner);
      const revision = revisionOf(source);
      if (!revision || getAt(owner, ['spec', 'suspend'])) return undefined;
      const retry = seconds(textAt(owner, 'spec', 'retryInterval') ?? textAt(owner, 'spec', 'interval'));
      const awaited = await unreadyDependency(kube, owner, revision);
      if (awaited) {
        await replayStatus(kube, owner, 'waiting', {
          revision,
          message: `dependency '${awaited}' is not ready`,
        });
        return 1;
      }
      await replayStatus(kube, owner, 'progressing', { revision });
      const objects = await build(owner, source).catch(messageOf);
      const message =
        typeof objects === 'string'
          ? objects
          : await applyAll(kube, objects, getAt(owner, ['spec', 'force']) === true);
      if (message !== null || typeof objects === 'string') {
        await replayStatus(kube, owner, 'failed', { revision, message: message ?? '' });
        return retry;
      }
      const entries = objects.map(inventoryEntry);
      if (getAt(owner, ['spec', 'prune'])) await prune(kube, owner, entries);
      if (getAt(owner, ['spec', 'wait'])) await awaitJobs(replay, objects);
      await replayStatus(kube, owner, 'ready', { revision, inventory: { entries } });
      return undefined;
    },
  };
}

async function withVariablesInline(kube: Kube, owner: KubeObject): Promise<KubeObject> {
  const variables: Record<string, string> = {};
  for (const from of listAt(owner, 'spec', 'postBuild', 'substituteFrom')) {
    const [kind = '', name = ''] = [textAt(from, 'kind'), textAt(from, 'name')];
    const { data = {} } = await kube.get<{ data?: Record<string, string> }>(
      kind,
      owner.metadata.namespace ?? null,
      name,
    );
    for (const [key, value] of Object.entries(data)) variables[key] = kind === 'Secret' ? atob(value) : value;
  }
  const substitute = { ...variables, ...mapAt(owner, 'spec', 'postBuild', 'substitute') };
  return setAt(owner, ['spec', 'postBuild'], { substitute });
}

async function unreadyDependency(kube: Kube, owner: KubeObject, revision: string): Promise<string | null> {
  const { namespace = null } = owner.metadata;
  for (const entry of listAt(owner, 'spec', 'dependsOn')) {
    const name = textAt(entry, 'name') ?? '';
    const dependency = await kube.find('Kustomization', namespace, name);
    if (textAt(dependency, 'status', 'lastAppliedRevision') !== revision) return `${namespace}/${name}`;
  }
  return null;
}

/** A Kustomization that is pruned takes its own objects with it. */
async function prune(kube: Kube, owner: KubeObject, kept: { id: string }[]): Promise<void> {
  for (const entry of listAt(owner, 'status', 'inventory', 'entries')) {
    const id = textAt(entry, 'id') ?? '';
    if (kept.some((other) => other.id === id)) continue;
    const [namespace = '', name = '', , kind = ''] = id.split('_');
    const child = kind === 'Kustomization' && (await kube.find(kind, namespace, name));
    await kube.delete(kind, namespace || null, name);
    if (child) await prune(kube, child, []);
  }
}

async function awaitJobs({ kube, signal }: Replay, objects: KubeObject[]): Promise<void> {
  for (const job of objects.filter(({ kind }) => kind === 'Job')) {
    const hasEnded = async (): Promise<unknown> =>
      signal.aborted || getAt(await findLive(kube, job), ['status', 'succeeded']);
    await until(`Job ${job.metadata.name} to end`, hasEnded);
  }
}
