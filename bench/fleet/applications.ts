import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { deployment } from '#e2e/flows/fixtures.ts';
import { type ControlPlane, freePort } from '#e2e/lab/index.ts';
import { scratchDir, startServer } from '#e2e/lab/servers/process.ts';
import type { JsonObject } from '#lib/base/kube/json.ts';
import { setAt } from '#lib/base/kube/path.ts';

export const APPLICATIONS = '/apis/argoproj.io/v1alpha1/namespaces/argocd/applications';

const MESSAGE =
  'Deployment.apps "web" is invalid: spec.selector: Invalid value: {"matchLabels":{"app":"web","tier":"front"}}: field is immutable';
const REPOSITORIES = 4;
const OBJECTS = 12;
const HISTORY = 5;

export interface Fleet {
  /** Adds Applications up to `size`. Every tenth fails. */
  growTo(size: number): Promise<void>;
  setFailing(index: number, fails: boolean): Promise<void>;
  /** Makes the namespace, with one failing Application. */
  failIn(namespace: string): Promise<void>;
}

/** A failing Application names a real commit and a live Deployment, so that its diagnosis is real work. */
export async function createFleet(stack: AsyncDisposableStack, { kube }: ControlPlane): Promise<Fleet> {
  const dir = await scratchDir(stack, 'fleet');
  const git = execa({ cwd: join(dir, '0') });
  await execa({ cwd: dir })`git init --initial-branch=main 0`;
  for (const tier of [false, true]) {
    await writeFile(join(dir, '0/web.yaml'), deployment({ tier }));
    await git`git add --all`;
    await git`git -c user.name=bench -c user.email=bench@example.com commit --message=Release`;
  }
  for (let copy = 1; copy < REPOSITORIES; copy += 1) await git`git clone . ../${copy}`;
  const { stdout: revision } = await git`git rev-parse HEAD`;
  const port = await freePort();
  const daemon = [
    'git',
    'daemon',
    '--listen=127.0.0.1',
    `--port=${port}`,
    '--export-all',
    `--base-path=${dir}`,
  ];
  stack.defer(startServer(daemon, { name: 'git', dir }).stop);
  await kube.apply(deployment());

  const application = (index: number, fails: boolean): JsonObject =>
    recordedLike(
      `app-${index}`,
      `git://127.0.0.1:${port}/${Math.floor(index / 10) % REPOSITORIES}`,
      revision,
      fails,
    );
  let size = 0;
  return {
    async growTo(wanted) {
      const indexes = Array.from({ length: wanted - size }, (_, at) => size + at);
      await pLimit(8).map(indexes, async (index) => {
        await kube.request('POST', APPLICATIONS, application(index, index % 10 === 0));
      });
      size = wanted;
    },
    async setFailing(index, fails) {
      await kube.patch('Application', 'argocd', `app-${index}`, application(index, fails));
    },
    async failIn(namespace) {
      await kube.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
      const placed = setAt(application(0, true), ['metadata', 'namespace'], namespace);
      await kube.request('POST', APPLICATIONS.replace('/argocd/', `/${namespace}/`), placed);
    },
  };
}

/** With a status about as large as a real one of a dozen objects. */
function recordedLike(name: string, repoURL: string, revision: string, fails: boolean): JsonObject {
  const source = { repoURL, path: '.', targetRevision: 'main' };
  const destination = { server: 'https://kubernetes.default.svc', namespace: 'default' };
  const at = '2026-01-01T00:00:00Z';
  const objects = Array.from({ length: OBJECTS }, (_, index) => ({
    ...(index === 0
      ? { group: 'apps', kind: 'Deployment', name: 'web' }
      : { group: '', kind: 'ConfigMap', name: `${name}-settings-${index}` }),
    version: 'v1',
    namespace: 'default',
  }));
  const results = objects.map((object, index) => ({
    ...object,
    hookPhase: 'Running',
    syncPhase: 'Sync',
    ...(fails && index === 0
      ? { status: 'SyncFailed', message: MESSAGE }
      : { status: 'Synced', message: `configmap/${object.name} unchanged` }),
  }));
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name, namespace: 'argocd' },
    spec: {
      project: 'default',
      source,
      destination,
      syncPolicy: { automated: { prune: true, selfHeal: true } },
    },
    status: {
      health: { status: 'Healthy', lastTransitionTime: at },
      history: Array.from({ length: HISTORY }, (_, id) => ({
        id,
        revision,
        source,
        deployedAt: at,
        deployStartedAt: at,
      })),
      operationState: {
        phase: fails ? 'Failed' : 'Succeeded',
        message: fails
          ? `one or more objects failed to apply, reason: ${MESSAGE}`
          : 'successfully synced (all tasks run)',
        startedAt: at,
        finishedAt: at,
        operation: {
          initiatedBy: { automated: true },
          retry: { limit: 5 },
          sync: { prune: true, revision, source },
        },
        syncResult: { revision, source, resources: results },
      },
      reconciledAt: at,
      resources: objects.map((object) => ({ ...object, status: 'Synced', health: { status: 'Healthy' } })),
      sourceType: 'Directory',
      sync: { status: fails ? 'OutOfSync' : 'Synced', revision, comparedTo: { source, destination } },
    },
  };
}
