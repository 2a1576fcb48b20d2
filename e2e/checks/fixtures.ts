import { mkdtemp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { parse } from 'yaml';
import { PACKAGE_ROOT } from '#lib/base/config/package-root.ts';
import type { CheckReport } from '#lib/workflows/checks/report.ts';
import { type Repo, until, useLab } from '../lab/index.ts';

interface Workload {
  name?: string;
  tier?: string;
  image?: string;
  annotations?: object;
}

/** The tier is on line 9. */
export function deployment({
  name = 'web',
  tier = 'a',
  image = 'web:1',
  annotations = {},
}: Workload = {}): string {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  annotations: ${JSON.stringify(annotations)}
spec:
  replicas: 0
  selector:
    matchLabels: { app: ${name}, tier: "${tier}" }
  template:
    metadata:
      labels: { app: ${name}, tier: "${tier}" }
    spec:
      containers: [{ name: web, image: "${image}" }]
`;
}

export function sealed(kind: 'ConfigMap' | 'Secret', name: string, value: string): string {
  const key = kind === 'Secret' ? 'stringData' : 'data';
  return `apiVersion: v1\nkind: ${kind}\nmetadata: { name: ${name} }\nimmutable: true\n${key}:\n  mode: "${value}"\n`;
}

/** A checkout as CI makes it: every branch of origin is fetched, and none is checked out. */
export async function checkOut({ url }: Repo, branch: string, parent: string): Promise<string> {
  const cwd = await mkdtemp(join(parent, 'clone-'));
  const git = execa({ cwd });
  await git`git init --quiet`;
  await git`git remote add origin ${url}`;
  await git`git fetch --quiet origin`;
  await git`git checkout --quiet --detach ${`origin/${branch}`}`;
  return cwd;
}

export async function thawCheck(
  args: string[],
  env: NodeJS.Dict<string> = {},
): Promise<{ exitCode?: number; report: CheckReport }> {
  const main = join(PACKAGE_ROOT, 'lib/cli/main.ts');
  const options = { reject: false, env: { KUBECONFIG: useLab().kubeconfig, ...env } };
  const { exitCode, stdout, stderr } = await execa(
    process.execPath,
    [main, 'check', '--json', ...args],
    options,
  );
  if (!stdout) throw new Error(stderr);
  return { exitCode, report: JSON.parse(stdout) as CheckReport };
}

/** Runs the Action's script as a runner would, for a pull request into main. */
export async function runAction(
  temp: string,
  env: NodeJS.Dict<string>,
): Promise<{ stdout: string; exitCode?: number }> {
  const action = parse(await readFile(join(PACKAGE_ROOT, 'action.yml'), 'utf8')) as {
    runs: { steps: { run?: string }[] };
  };
  const runner = {
    GITHUB_ACTION_PATH: PACKAGE_ROOT,
    GITHUB_STEP_SUMMARY: join(temp, 'summary.md'),
    RUNNER_TEMP: temp,
    BASE: 'origin/main',
    DEFAULT_BRANCH: 'main',
  };
  const script = action.runs.steps.at(-1)?.run ?? '';
  return execa('bash', ['-eo', 'pipefail', '-c', script], { env: { ...runner, ...env }, reject: false });
}

export interface Status {
  status: string;
  description: string;
}

/** Newest first. */
export function statusesOf({ owner, name }: Repo, commit: string): Promise<Status[]> {
  return useLab().gitea.api.get(`repos/${owner}/${name}/statuses/${commit}?sort=leastindex`).json();
}

export function settledStatus(repo: Repo, commit: string): Promise<Status> {
  return until(
    `a status on ${commit}`,
    async () => (await statusesOf(repo, commit)).find(({ status }) => status !== 'pending'),
    { timeout: 240_000, interval: 500 },
  );
}

export async function commentsOn({ owner, name }: Repo, number: number): Promise<string[]> {
  const comments = await useLab()
    .gitea.api.get(`repos/${owner}/${name}/issues/${number}/comments`)
    .json<{ body: string }[]>();
  return comments.map(({ body }) => body);
}
