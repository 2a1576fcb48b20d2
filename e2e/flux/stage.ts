import type { Kube } from '#e2e/lab/index.ts';
import type { Thaw } from '#e2e/thaw/index.ts';
import type { JsonObject } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { printObjects } from '#lib/base/yaml/print.ts';
import { helmRelease, inGit } from '#lib/owners/flux-helm/fixture.ts';
import { isReady } from '#lib/owners/flux/conditions.ts';
import type { PlanBody } from '#lib/server/api/schemas/plan.ts';
import { type Files, type Repo, unique, until, useLab } from '../lab/index.ts';
import { type Flux, FLUX_NAMESPACE, kustomization } from './index.ts';

/** Where the Kustomization `Stage.parent` finds the owner's definition. */
export const DEFINITION = 'cluster/web.yaml';

/** A ready owner with a repository and a namespace of its own. Flux fetches each commit at once. */
export interface Stage {
  name: string;
  parent: string;
  namespace: string;
  repo: Repo;
  owner: KubeObject;
  push(files: Files): Promise<string>;
  edit(file: string, from: string | RegExp, to: string): Promise<string>;
  merge(plan: PlanBody, step: number): Promise<string>;
  live(kind: string, name?: string): Promise<KubeObject | undefined>;
  /** Waits until the owner on the cluster passes `test`. */
  reaches(what: string, test: (owner: KubeObject) => unknown): Promise<KubeObject>;
}

interface StageOptions {
  spec?: JsonObject;
  /** The spec of the Kustomization that applies the owner; null to apply it by hand. */
  parent?: JsonObject | null;
}

/** A Kustomization of the folder `app`. */
export function deployed(
  lab: FluxLab,
  files: Files,
  { spec, parent = {} }: StageOptions = {},
): Promise<Stage> {
  return createStage(lab, files, parent, (name, source, targetNamespace) =>
    kustomization(name, source, { path: './app', targetNamespace, ...spec }),
  );
}

/** A HelmRelease, by default of the folder `chart`. */
export function released(
  lab: FluxLab,
  files: Files,
  { spec, parent = {} }: StageOptions = {},
): Promise<Stage> {
  return createStage(lab, files, parent, (name, source, namespace) => {
    const place = { releaseName: 'web', targetNamespace: namespace, storageNamespace: namespace };
    return helmRelease({ ...(!spec?.chartRef && inGit(source)), ...place, ...spec }, name);
  });
}

async function createStage(
  { kube, flux, thaw }: FluxLab,
  files: Files,
  parentSpec: JsonObject | null,
  define: (name: string, source: string, namespace: string) => KubeObject,
): Promise<Stage> {
  const namespace = await kube.namespace('flux', { runHooks: true });
  const repo = await useLab().gitea.createRepo({ webhook: false });
  const [name, parent] = [unique('web'), unique('root')];
  const owner = define(name, repo.name, namespace);
  await repo.commit({ ...files, ...(parentSpec && { [DEFINITION]: printObjects([owner]) }) });
  await flux.follow(repo);
  await kube.apply(
    parentSpec ? kustomization(parent, repo.name, { path: './cluster', ...parentSpec }) : owner,
  );

  async function fetched(commit: string): Promise<string> {
    await flux.request('GitRepository', repo.name);
    return commit;
  }

  const stage: Stage = {
    name,
    parent,
    namespace,
    repo,
    owner,
    push: async (changed) => fetched(await repo.commit(changed)),
    edit: async (file, from, to) => stage.push({ [file]: (await repo.read(file)).replace(from, to) }),
    merge: async (plan, step) => fetched(await repo.merge(await thaw.pullRequest(plan.id, step))),
    live: (kind, object = 'web') => kube.find(kind, namespace, object),
    reaches: (what, test) =>
      until(`${name} to be ${what}`, async () => {
        const live = await kube.get(owner.kind, FLUX_NAMESPACE, name);
        if (test(live)) return live;
        throw new Error(JSON.stringify(live.status));
      }),
  };
  await stage.reaches('ready', isReady);
  return stage;
}

export interface FluxLab {
  kube: Kube;
  flux: Flux;
  thaw: Thaw;
  /** Is emptied after the file's last test. */
  stack: AsyncDisposableStack;
}
