// What a pull request that touches one owner costs in a repository of 5 owners, and in one of 500.
import { mkdir, mkdtempDisposable, writeFile } from 'node:fs/promises';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { deployment } from '#e2e/checks/fixtures.ts';
import {
  applicationManifest,
  argocdCrds,
  type ControlPlane,
  startControlPlane,
  until,
} from '#e2e/lab/index.ts';
import { PACKAGE_ROOT } from '#lib/base/config/package-root.ts';
import type { ChangeReport } from '#lib/workflows/checks/change/change.ts';
import { quantile } from './timing.ts';

const SIZES = [5, 500];
const RUNS = 5;
const MOST_TIMES_AS_LONG = 2;

const SOURCES: ((name: string, value: string) => Record<string, string>)[] = [
  (name, value) => ({
    'Chart.yaml': `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
    'values.yaml': `image: ${value}\n`,
    'templates/web.yaml': deployment({ name, image: '{{ .Values.image }}' }),
  }),
  (name, image) => ({
    'kustomization.yaml': `resources: [${name}.yaml]\n`,
    [`${name}.yaml`]: deployment({ name, image }),
  }),
  (name, image) => ({ 'web.yaml': deployment({ name, image }) }),
];

/** Gives a function that checks the pull request once, and tells how many seconds that took. */
async function prepare(
  { kube, kubeconfig }: ControlPlane,
  size: number,
  scratch: string,
): Promise<() => Promise<number>> {
  const cwd = join(scratch, String(size));
  const url = `https://git.invalid/platform/fleet-${size}.git`;
  const namespace = await kube.namespace('bench');
  const git = (...args: string[]): Promise<unknown> =>
    execa('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', ...args], { cwd });
  async function write(index: number, value: string): Promise<void> {
    const files = SOURCES[index % SOURCES.length]?.(`app-${index}`, value) ?? {};
    for (const [file, text] of Object.entries(files)) {
      const path = join(cwd, 'apps', String(index), file);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text);
    }
  }
  await pLimit(4).map(Array(size).keys(), async (index) => {
    await write(index, 'web:1');
    const name = `fleet-${size}-${index}`;
    const metadata = { name, namespace: 'argocd', labels: { size: String(size) } };
    const manifest = applicationManifest({ repo: { url }, namespace, path: `apps/${index}` });
    await until('the Application CRD', () => kube.apply({ ...manifest, metadata }));
  });
  await kube.apply(deployment({ name: 'app-0' }), { namespace });
  await git('init', '--initial-branch=main');
  await git('remote', 'add', 'origin', url);
  await git('add', '.');
  await git('commit', '--message=Deploy the fleet');
  await git('switch', '--create', 'change');
  await write(0, 'web:2');
  await git('commit', '--all', '--message=Release one');
  await git('gc', '--quiet');

  // Each repository's check sees only its own Applications, as if it had the cluster to itself.
  const env = { KUBECONFIG: kubeconfig, THAW_CONFIG: `${cwd}.json` };
  await writeFile(env.THAW_CONFIG, JSON.stringify({ watch: { labelSelector: `size=${size}` } }));
  return async () => {
    const args = ['check', '--json', '--repo', cwd, '--base', 'main', '--head', 'change'];
    const { stdout, durationMs } = await execa(join(PACKAGE_ROOT, 'bin/thaw'), args, { env });
    const { owners, results } = JSON.parse(stdout) as ChangeReport;
    if (owners.length !== 1 || results.length !== 1)
      throw new Error(`Expected one owner and one result: ${stdout}`);
    return durationMs / 1000;
  };
}

const scratch = await mkdtempDisposable(join(tmpdir(), 'thaw-bench-'));
const plane = await startControlPlane();
try {
  await plane.kube.apply(argocdCrds);
  const subjects = [];
  for (const size of SIZES)
    subjects.push({ size, check: await prepare(plane, size, scratch.path), seconds: [] as number[] });
  // In turns, so that a change in the machine's load falls on both.
  for (let run = 0; run < RUNS; run += 1)
    for (const { check, seconds } of subjects) seconds.push(await check());

  const [few = 0, many = 0] = subjects.map(({ size, seconds }) => {
    const median = quantile(seconds, 0.5);
    console.log(
      `${size} owners, 1 rendered: median ${median.toFixed(2)} s of ${seconds.map((one) => one.toFixed(2)).join(', ')}`,
    );
    return median;
  });
  const isMet = many <= few * MOST_TIMES_AS_LONG;
  console.log(
    `${(many / few).toFixed(2)} times as long; at most ${MOST_TIMES_AS_LONG}: ${isMet ? 'met' : 'MISSED'}`,
  );
  console.log(`${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1)}`);
  process.exitCode = isMet ? 0 : 1;
} finally {
  await plane.stop();
  await scratch.remove();
}
