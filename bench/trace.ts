import { mkdir, mkdtempDisposable, writeFile } from 'node:fs/promises';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { settingsSchema } from '#lib/base/config/settings.ts';
import type { Cluster } from '#lib/clients/cluster/types.ts';
import { createGit } from '#lib/clients/git/git.ts';
import { argocd } from '#lib/owners/argocd/index.ts';
import { openSnapshot } from '#lib/owners/workspaces/snapshot.ts';
import { createChartStore } from '#lib/source/render/charts/store.ts';
import { createRunner } from '#lib/source/render/program.ts';
import type { Snapshot } from '#lib/source/render/snapshot.ts';
import { traceField } from '#lib/source/trace/trace.ts';

const KEYS = 1000;
const LATER_COMMITS = 10;
const MAX_RENDERS = 12;

const SERVICE = `apiVersion: v1
kind: Service
metadata:
  name: web
  annotations:
    {{- toYaml .Values.settings | nindent 4 }}
spec:
  loadBalancerClass: {{ printf "example.com/%s" .Values.class }}
  {{- if .Values.headless }}
  clusterIP: None
  {{- end }}
  {{- with .Values.family }}
  ipFamilyPolicy: {{ . }}
  {{- end }}
`;

const CASES = [
  {
    name: 'a string through printf',
    field: 'loadBalancerClass',
    change: 'class: internal\nfamily: SingleStack\n',
  },
  { name: 'a boolean', field: 'clusterIP', change: 'class: public\nfamily: SingleStack\nheadless: true\n' },
  { name: 'a removed key', field: 'ipFamilyPolicy', change: 'class: public\n' },
];

/** A chart whose second commit makes the change. Every other key has the changed value too, as a decoy. */
async function createChart(directory: string, change: string): Promise<string> {
  const identity = ['-c', 'user.name=platform-dev', '-c', 'user.email=platform-dev@example.com'];
  const git = async (...args: string[]): Promise<string> =>
    (await execa('git', ['-C', directory, ...identity, ...args], { env: { GIT_CONFIG_GLOBAL: '/dev/null' } }))
      .stdout;
  const decoys = Array.from({ length: KEYS }, (_, index) => `  key${index}: internal\n`).join('');
  const commit = async (values: string): Promise<string> => {
    await writeFile(join(directory, 'values.yaml'), `settings:\n${decoys}${values}`);
    await git('add', '--all');
    await git('commit', '--message=Update values');
    return git('rev-parse', 'HEAD');
  };
  await mkdir(join(directory, 'templates'), { recursive: true });
  await writeFile(join(directory, 'Chart.yaml'), 'apiVersion: v2\nname: web\nversion: 1.0.0\n');
  await writeFile(join(directory, 'templates/service.yaml'), SERVICE);
  await git('init', '--initial-branch=main');
  await commit('class: public\nfamily: SingleStack\n');
  const culprit = await commit(change);
  for (let build = 0; build < LATER_COMMITS; build += 1) await commit(`${change}build: b${build}\n`);
  return culprit;
}

/** With empty caches. Rendering asks the cluster only for its version and kinds, so none is started. */
function openOwner(directory: string, cacheDir: string): Snapshot {
  const settings = settingsSchema.parse({});
  const reads: Partial<Cluster> = {
    version: async () => 'v1.34.3',
    resources: async () => [],
    get: async () => null,
  };
  const home = reads as Cluster;
  const id = { tool: argocd.id, cluster: 'bench', kind: 'Application', namespace: 'argocd', name: 'web' };
  const spec = {
    destination: { namespace: 'shop' },
    source: { repoURL: 'https://git.invalid/web.git', path: '.' },
  };
  const object = { apiVersion: 'argoproj.io/v1alpha1', kind: id.kind, metadata: { name: id.name }, spec };
  const git = createGit({ cacheDir, settings, localCloneFor: () => directory });
  const services = {
    settings,
    git,
    charts: createChartStore(settings),
    runner: createRunner(60),
    findOwner: async () => null,
  };
  return openSnapshot(services, { id, tool: argocd, object, home, destination: home }, 'latest');
}

async function timed<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  const start = performance.now();
  return [await work(), Math.round(performance.now() - start)];
}

const rows = [];
for (const { name, field, change } of CASES) {
  await using scratch = await mkdtempDisposable(join(tmpdir(), 'thaw-bench-'));
  const chart = join(scratch.path, 'chart');
  const culprit = await createChart(chart, change);
  const [, helmMs] = await timed(() => execa('helm', ['template', 'web', chart]));
  const snapshot = openOwner(chart, join(scratch.path, 'cache'));
  const service = { group: '', kind: 'Service', namespace: 'shop', name: 'web' };
  const [{ origin }, traceMs] = await timed(() => traceField(snapshot, service, ['spec', field]));
  const [renders, right] = [snapshot.renderCount(), origin?.commit === culprit];
  rows.push({
    change: name,
    key: origin?.key,
    right,
    renders,
    'trace ms': traceMs,
    'helm template ms': helmMs,
  });
  if (!right || renders > MAX_RENDERS) process.exitCode = 1;
}
console.log(
  `${KEYS} keys, ${LATER_COMMITS} later commits, ${cpus().length} cores. Target: at most ${MAX_RENDERS} renders.`,
);
console.table(rows);
