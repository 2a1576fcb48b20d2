import { expect, test } from 'vitest';
import { until, useLab } from '#e2e/lab/index.ts';
import { claim, workload } from '#e2e/remedies/sources.ts';
import { kubeObjectSchema } from '#lib/base/kube/object.ts';
import { setAt } from '#lib/base/kube/path.ts';
import { loadClusters } from '#lib/clients/cluster/clusters.ts';
import { argocd } from '#lib/owners/argocd/index.ts';
import { application } from '#lib/owners/workspaces/fixture.ts';
import { checkOtherOwner } from './other-owner.ts';

const { kube, kubeconfig } = useLab();
const [cluster] = loadClusters([], { KUBECONFIG: kubeconfig }).all;
const namespace = await kube.namespace('other-owner');
const place = (object) => setAt(kubeObjectSchema.parse(object), ['metadata', 'namespace'], namespace);
const forced = (object) =>
  setAt(object, ['metadata', 'annotations', 'argocd.argoproj.io/sync-options'], 'Force=true');

const volumeOf = (name) =>
  until(
    `the volume of ${name}`,
    async () => (await kube.find('PersistentVolumeClaim', namespace, name))?.spec.volumeName,
  );

function database(name, policy, more = {}) {
  const { metadata, spec } = claim('data');
  const volumes = {
    persistentVolumeClaimRetentionPolicy: policy,
    volumeClaimTemplates: [{ metadata, spec }],
  };
  return place(workload('StatefulSet', name, { ...volumes, ...more }));
}

async function judged(before, after, syncOptions = []) {
  const object = setAt(application({}), ['spec', 'syncPolicy'], { syncOptions, automated: { prune: true } });
  const id = { tool: 'argocd', cluster: cluster.name, kind: 'Application', namespace: 'argocd', name: 'web' };
  const live = { id, tool: argocd, object, home: cluster, destination: cluster };
  const render = (objects) => ({ objects, hooks: [], notes: [] });
  const other = { live, proposed: live, before: render(before), after: render(after), secrets: [] };
  const check = await checkOtherOwner(other, live);
  return check && `${check.outcome}: ${check.detail}`;
}

test('an owner whose render stays the same is not reached', async () => {
  const web = place(workload('Deployment', 'same'));
  expect(await judged([web], [web])).toBeNull();
});

test('a force flag fails where it would take claims along, whether it fires now or is only armed', async () => {
  const db = database('db', { whenDeleted: 'Delete' });
  await kube.apply(db);
  await volumeOf('data-db-0');
  const blocked = setAt(db, ['spec', 'podManagementPolicy'], 'Parallel');
  expect(await judged([blocked], [forced(blocked)])).toMatch(/^failed: .*data-db-0 is erased/);
  expect(await judged([db], [forced(db)])).toMatch(
    /^failed: The force flag would be armed .*data-db-0 is erased/,
  );
});

test('a force flag on a stateless object is told, and fails only under settings that it does not suit', async () => {
  const web = place(workload('Deployment', 'web'));
  await kube.apply(web);
  const blocked = place(workload('Deployment', 'web', {}, { app: 'shop' }));
  expect(await judged([blocked], [forced(blocked)])).toMatch(/^passed: .* is deleted and created anew/);
  expect(await judged([web], [forced(web)], ['Replace=true'])).toMatch(/^failed: .* deleted at every sync/);
  expect(await judged([web], [forced(web)], ['ServerSideApply=true'])).toMatch(/^failed: .* stops its sync/);
  expect(await judged([forced(web)], [web])).toMatch(/^passed: Its objects keep their live values/);
});

test("a replica count that is pinned for one owner fails where it would erase another's claims", async () => {
  await kube.apply(database('big', { whenScaled: 'Delete' }, { replicas: 3 }));
  await volumeOf('data-big-2');
  const [unpinned, pinned] = [undefined, 2].map((replicas) =>
    database('big', { whenScaled: 'Delete' }, { replicas }),
  );
  expect(await judged([unpinned], [pinned])).toMatch(/^failed: .*data-big-2 is erased/);
});

test('an accepted change to a live object is a doubt', async () => {
  const service = (type) =>
    place({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'edge' },
      spec: { type, ports: [{ port: 80 }] },
    });
  await kube.apply(service('LoadBalancer'));
  expect(await judged([service('LoadBalancer')], [service('ClusterIP')])).toMatch(
    /^unknown: .*spec.type of Service/,
  );
});

test('a rename fails where a reference stays behind or a bound claim is pruned, and is a doubt elsewhere', async () => {
  const settings = (name) => place({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
  const volumes = [{ name: 'settings', configMap: { name: 'old' } }];
  const user = place(workload('Deployment', 'user', {}, { app: 'user' }, { volumes }));
  await kube.apply([settings('old'), place(claim('orders'))]);
  await volumeOf('orders');
  expect(await judged([settings('old'), user], [settings('new'), user])).toMatch(
    /^failed: .*user uses ConfigMap .*old in/,
  );
  expect(await judged([settings('old')], [settings('new')])).toMatch(/^unknown: .*old would be pruned/);
  expect(await judged([place(claim('orders'))], [])).toMatch(/^failed: .*orders is erased/);
});
