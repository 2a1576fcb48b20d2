import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { applicationManifest, argocdCrds, startControlPlane, until, useLab } from '../lab/index.ts';
import { workload, yaml } from '../remedies/sources.ts';
import { startThaw } from '../thaw/index.ts';

// Argo CD would need many minutes for 200 owners on a small machine, so the test writes their status itself.
const OWNERS_EACH = process.env.THAW_TEST_LONG ? 100 : 3;
const MESSAGE = 'Deployment.apps "web" is invalid: spec.selector: Invalid value: {}: field is immutable';
const web = (labels) => workload('Deployment', 'web', { replicas: 0 }, labels);
const planes = await Promise.all([startControlPlane(), startControlPlane()]);
const repo = await useLab().gitea.createRepo();
let thaw;
afterAll(async () => {
  await thaw?.stop();
  await Promise.all(planes.map((plane) => plane.stop()));
});

function kubeconfigOfBoth() {
  const both = { apiVersion: 'v1', kind: 'Config', clusters: [], users: [], contexts: [] };
  for (const [at, plane] of planes.entries()) {
    const [name, own] = [`cluster-${at}`, parse(readFileSync(plane.kubeconfig, 'utf8'))];
    both.clusters.push({ ...own.clusters[0], name });
    both.users.push({ ...own.users[0], name });
    both.contexts.push({ name, context: { cluster: name, user: name } });
  }
  const path = join(planes[0].dir, 'both');
  writeFileSync(path, JSON.stringify(both));
  return path;
}

const forEachOwner = (work) =>
  pLimit(8).map(
    planes.flatMap(({ kube }) => Array.from({ length: OWNERS_EACH }, (_, at) => [kube, `shop-${at}`])),
    ([kube, name]) => work(kube, name),
  );

const counted = (status) =>
  until(
    `all incidents to be ${status}`,
    async () => {
      const { items } = await thaw.get('/incidents?limit=1000');
      const found = items.filter((one) => one.status === status && one.diagnosis.state === 'done');
      if (found.length !== 2 * OWNERS_EACH) throw new Error(`${found.length} of ${items.length}`);
      return found;
    },
    { interval: 3000, timeout: 400_000 },
  );

test(
  `one pull request fixes a file that ${2 * OWNERS_EACH} owners on two clusters share, and all follow it`,
  { timeout: 900_000 },
  async () => {
    await repo.commit({ 'web.yaml': yaml(web({ app: 'web' })) });
    const revision = await repo.commit({ 'web.yaml': yaml(web({ app: 'web', tier: 'front' })) });
    for (const { kube } of planes) {
      await kube.apply(argocdCrds);
      await kube.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'argocd' } });
    }
    await forEachOwner(async (kube, name) => {
      await kube.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
      const live = web({ app: 'web' });
      const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(live) };
      await kube.apply({ ...live, metadata: { name: 'web', annotations } }, { namespace: name });
      const resources = [
        {
          group: 'apps',
          kind: 'Deployment',
          namespace: name,
          name: 'web',
          status: 'SyncFailed',
          message: MESSAGE,
        },
      ];
      await kube.apply({
        ...applicationManifest({ repo, namespace: name, name }),
        status: {
          sync: { status: 'OutOfSync', revision },
          operationState: { phase: 'Failed', message: MESSAGE, syncResult: { revision, resources } },
        },
      });
    });
    const clusters = planes.map((_, at) => ({ name: `cluster-${at}`, context: `cluster-${at}` }));
    thaw = await startThaw({
      env: { KUBECONFIG: kubeconfigOfBoth() },
      settings: { clusters, checks: { enabled: false } },
    });
    const [first, second] = await counted('open');

    const plan = await thaw.plan(first.id, 'keep-live');
    expect([plan.status, plan.steps[0].alsoReaches.length]).toEqual(['proven', 2 * OWNERS_EACH - 1]);
    await thaw.post(`/plans/${plan.id}/open`);
    await counted('fixing');
    const another = { method: 'POST', headers: { 'content-type': 'application/json' } };
    const body = JSON.stringify({ remedy: 'keep-live', answers: {} });
    expect((await thaw.fetch(`/incidents/${second.id}/plans`, { ...another, body })).status).toBe(409);
    expect(await repo.pullRequests()).toHaveLength(1);

    const merged = await repo.merge(await thaw.pullRequest(plan.id));
    await forEachOwner((kube, name) =>
      kube.patch('Application', 'argocd', name, {
        status: {
          sync: { status: 'Synced', revision: merged },
          health: { status: 'Healthy' },
          operationState: {
            phase: 'Succeeded',
            message: null,
            syncResult: { revision: merged, resources: null },
          },
        },
      }),
    );
    await counted('resolved');
  },
);
