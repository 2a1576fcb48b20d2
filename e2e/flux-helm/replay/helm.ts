import { hash } from 'node:crypto';
import { versionOf, type KubeObject } from '#lib/base/kube/object.ts';
import { getAt } from '#lib/base/kube/path.ts';
import { listAt, numberAt, textAt } from '#lib/base/kube/read.ts';
import { isReady } from '#lib/owners/flux/conditions.ts';
import type { Reconciler, Replay } from '../../flux/replay/control.ts';
import { basePath, createDiscovery } from '../../lab/client/discovery.ts';
import { KubeError } from '../../lab/client/kube-api.ts';
import { until } from '../../lab/index.ts';
import { chartBuilder, template, valuesOf } from './chart.ts';
import { replayStatus } from './status.ts';

const MANAGER = 'helm-controller';
const RESET_AT = 'reconcile.fluxcd.io/resetAt';
const NEVER_SECONDS = 86_400;

interface Release {
  /** The chart, values and post-renderers of the deployed release, and what they gave. */
  deployed?: { inputs: string; objects: KubeObject[] };
  /** The attempt that has used up its retries. */
  stalledAt?: string;
}

/** Stands in for helm-controller: the real `helm template`, real applies and dry-runs, recorded statuses. */
export function replayedHelm(replay: Replay): Reconciler {
  const { kube } = replay;
  const discover = createDiscovery(kube);
  const chartOf = chartBuilder(replay);
  const releases = new Map<string | undefined, Release>();

  /** Gives the API server's refusal, if any. */
  async function send(object: KubeObject, query = ''): Promise<string | null> {
    const { apiVersion, kind, metadata } = object;
    const { plural } = await discover(`${apiVersion}/${kind}`);
    const url = `${basePath(apiVersion)}/namespaces/${metadata.namespace}/${plural}/${metadata.name}?fieldManager=${MANAGER}&force=true${query}`;
    try {
      await kube.request('PATCH', url, object, 'application/apply-patch+yaml');
      return null;
    } catch (error) {
      if (error instanceof KubeError) return error.message.slice(`PATCH ${url}: `.length);
      throw error;
    }
  }

  async function upgrade(objects: KubeObject[]): Promise<string> {
    const refusals: string[] = [];
    for (const object of objects) {
      const { apiVersion, kind, metadata } = object;
      const type = apiVersion.includes('/') ? apiVersion : `/${versionOf(apiVersion)}`;
      const refusal = await send(object);
      if (refusal)
        refusals.push(
          `server-side apply failed for object ${metadata.namespace}/${metadata.name} ${type}, Kind=${kind}: ${refusal}`,
        );
    }
    return refusals.join(' && ');
  }

  async function runHooks(hooks: KubeObject[]): Promise<void> {
    await upgrade(hooks);
    for (const { kind, metadata } of hooks.toReversed()) {
      const { name, namespace = null } = metadata;
      const hasEnded = async (): Promise<unknown> =>
        replay.signal.aborted || getAt(await kube.get(kind, namespace, name), ['status', 'succeeded']);
      if (kind === 'Job') await until(`Job ${name} to end`, hasEnded);
      await kube.delete(kind, namespace, name);
    }
  }

  async function driftRefusal({ spec }: KubeObject, objects: KubeObject[]): Promise<string | null> {
    if (!textAt(spec, 'driftDetection', 'mode')) return null;
    const skipped = listAt(spec, 'driftDetection', 'ignore').filter((rule) =>
      listAt(rule, 'paths').includes(''),
    );
    for (const object of objects) {
      const { kind, metadata } = object;
      if (
        skipped.some(
          (rule) =>
            textAt(rule, 'target', 'kind') === kind && textAt(rule, 'target', 'name') === metadata.name,
        )
      )
        continue;
      const refusal = await send(object, '&dryRun=All');
      if (refusal) return `${kind}/${metadata.namespace}/${metadata.name} dry-run failed: ${refusal}`;
    }
    return null;
  }

  return {
    kind: 'HelmRelease',
    trigger: async (owner) => (await chartOf(owner)).version,
    async reconcile(owner) {
      const { metadata, spec } = owner;
      for (const entry of listAt(spec, 'dependsOn')) {
        const dependency = await kube.find(
          owner.kind,
          metadata.namespace ?? null,
          textAt(entry, 'name') ?? '',
        );
        if (!dependency || !isReady(dependency)) return 1;
      }
      const release = releases.get(metadata.uid) ?? {};
      releases.set(metadata.uid, release);
      const [chart, values] = await Promise.all([chartOf(owner), valuesOf(replay, owner)]);
      const attempt = { version: chart.version, digest: `sha256:${hash('sha256', values.join())}` };
      const inputs = JSON.stringify([attempt, listAt(spec, 'postRenderers')]);
      const counted = JSON.stringify([attempt, metadata.generation, metadata.annotations?.[RESET_AT]]);
      if (release.stalledAt === counted) return NEVER_SECONDS;

      if (release.deployed?.inputs !== inputs) {
        await replayStatus(kube, owner, 'upgrading', attempt);
        const all = await template(replay, owner, chart, values);
        const hooks = all.filter((object) => object.metadata.annotations?.['helm.sh/hook']);
        const objects = all.filter((object) => !hooks.includes(object));
        await runHooks(hooks);
        const refusal = await upgrade(objects);
        if (refusal) {
          const rollsBack = Boolean(numberAt(spec, 'upgrade', 'remediation', 'retries'));
          if (rollsBack) await upgrade(release.deployed?.objects ?? []);
          else release.deployed = undefined;
          release.stalledAt = counted;
          await replayStatus(kube, owner, rollsBack ? 'rolled-back' : 'failed', { ...attempt, refusal });
          return NEVER_SECONDS;
        }
        release.deployed = { inputs, objects };
      }
      const refusal = await driftRefusal(owner, release.deployed.objects);
      await replayStatus(kube, owner, refusal ? 'drift-refused' : 'ready', { ...attempt, refusal });
      return undefined;
    },
  };
}
