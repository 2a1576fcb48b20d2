import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Json } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { setAt } from '#lib/base/kube/path.ts';
import { listAt, mapAt, textAt } from '#lib/base/kube/read.ts';
import { parseValue } from '#lib/base/yaml/documents.ts';
import { parseObjects } from '#lib/base/yaml/objects.ts';
import type { Replay } from '../../flux/replay/control.ts';
import { unpack } from '../../flux/replay/source.ts';

export interface BuiltChart {
  version: string;
  /** How `helm template` is told of it. */
  args: string[];
}

/** Finds a release's chart. Like source-controller, it keeps a chart from Git until its version changes. */
export function chartBuilder(replay: Replay): (owner: KubeObject) => Promise<BuiltChart> {
  const byRevision = new Map<string, BuiltChart>();
  const byVersion = new Map<string, BuiltChart>();
  return async ({ metadata, spec }) => {
    const asked = (...path: string[]): string => textAt(spec, 'chart', 'spec', ...path) ?? '';
    const source = await replay.kube.get(
      asked('sourceRef', 'kind'),
      metadata.namespace ?? null,
      asked('sourceRef', 'name'),
    );
    if (source.kind === 'HelmRepository') {
      const args = [
        asked('chart'),
        `--repo=${textAt(source, 'spec', 'url')}`,
        `--version=${asked('version')}`,
      ];
      return { version: asked('version'), args };
    }
    const key = `${metadata.uid} ${textAt(source, 'status', 'artifact', 'revision')}`;
    const known = byRevision.get(key);
    if (known) return known;
    const folder = await mkdtemp(join(replay.dir, 'chart-'));
    await unpack(replay, source, folder);
    const directory = join(folder, asked('chart'));
    const version =
      textAt(parseValue(await readFile(join(directory, 'Chart.yaml'), 'utf8'), 'Chart.yaml'), 'version') ??
      '';
    const chart = byVersion.get(`${metadata.uid} ${version}`) ?? { version, args: [directory] };
    byVersion.set(`${metadata.uid} ${version}`, chart);
    byRevision.set(key, chart);
    return chart;
  };
}

/** The texts of the release's values files, lowest precedence first. */
export async function valuesOf({ kube }: Replay, { metadata, spec }: KubeObject): Promise<string[]> {
  const files = listAt(spec, 'valuesFrom').map(async (entry) => {
    const holder = await kube.get(
      textAt(entry, 'kind') ?? '',
      metadata.namespace ?? null,
      textAt(entry, 'name') ?? '',
    );
    const text = textAt(holder, 'data', 'values.yaml') ?? '';
    return holder.kind === 'Secret' ? atob(text) : text;
  });
  return [...(await Promise.all(files)), JSON.stringify(mapAt(spec, 'values'))];
}

/** Runs the real Helm, and the real Kustomize for each post-renderer. */
export async function template(
  { dir }: Replay,
  { metadata, spec }: KubeObject,
  chart: BuiltChart,
  values: string[],
): Promise<KubeObject[]> {
  const cwd = await mkdtemp(join(dir, 'release-'));
  await Promise.all(values.map((text, index) => writeFile(join(cwd, `${index}.yaml`), text)));
  const run = execa({ cwd, env: { HELM_CACHE_HOME: cwd, HELM_CONFIG_HOME: cwd } });
  const [name = metadata.name, namespace = ''] = [
    textAt(spec, 'releaseName'),
    textAt(spec, 'targetNamespace'),
  ];
  const flags = values.map((_, index) => `--values=${index}.yaml`);
  let { stdout } = await run`helm template ${name} ${chart.args} --namespace ${namespace} ${flags}`;
  for (const renderer of listAt(spec, 'postRenderers')) {
    const kustomization: Json = { ...mapAt(renderer, 'kustomize'), resources: ['all.yaml'] };
    await writeFile(join(cwd, 'all.yaml'), stdout);
    await writeFile(join(cwd, 'kustomization.yaml'), JSON.stringify(kustomization));
    ({ stdout } = await run`kustomize build .`);
  }
  return parseObjects(stdout).objects.map(({ object }) =>
    setAt(object, ['metadata', 'namespace'], namespace),
  );
}
