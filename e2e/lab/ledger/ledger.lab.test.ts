import { expect, onTestFinished, test } from 'vitest';
import { claim, userOfClaim, workload } from '../../remedies/sources.ts';
import { until, useLab } from '../index.ts';
import { compare, openLedger } from './index.ts';

const { kube } = useLab();
const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });
const service = (name, port, app = 'web') =>
  object('v1', 'Service', name, { spec: { selector: { app }, ports: [{ name: 'http', port }] } });
const job = object('batch/v1', 'Job', 'migrate', {
  spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'shop:1' }] } } },
});
const NOTHING_NAMED = { steps: [] };

async function ledgerOf(objects, repo) {
  const namespace = await kube.namespace('ledger');
  onTestFinished(() => kube.delete('Namespace', null, namespace));
  await kube.apply(objects, { namespace });
  const ledger = await openLedger(kube, { namespace, repo });
  onTestFinished(() => ledger[Symbol.dispose]());
  const unnamed = async () => compare((await ledger.read()).losses, NOTHING_NAMED).unnamed;
  return { namespace, unnamed };
}

test('a rolling update loses nothing', async () => {
  const { namespace, unnamed } = await ledgerOf([claim('data'), userOfClaim('data'), service('web', 80)]);
  const template = { metadata: { annotations: { release: '2' } } };
  await kube.patch('Deployment', namespace, 'web', { spec: { template } });
  expect(await unnamed()).toEqual([]);
});

test('the ledger shows each kind of loss, also one that is over before it is read', async () => {
  const scratch = { volumes: [{ name: 'tmp', emptyDir: {} }] };
  const { namespace, unnamed } = await ledgerOf(
    [
      claim('data'),
      claim('spare'),
      claim('empty'),
      userOfClaim('data'),
      workload('StatefulSet', 'cache', { replicas: 1 }, { app: 'cache' }, scratch),
      service('web', 80),
      service('edge', 80),
      object('v1', 'Secret', 'keys', { stringData: { made: 'generated', given: 'committed' } }),
      object('v1', 'ServiceAccount', 'puller', { imagePullSecrets: [{ name: 'keys' }] }),
      job,
    ],
    { history: async () => '+  given: committed' },
  );
  const volumeOf = async (name) => (await kube.get('PersistentVolumeClaim', namespace, name)).spec.volumeName;
  const [data, spare] = [await volumeOf('data'), await volumeOf('spare')];
  const { uid } = (await kube.get('Pod', namespace, 'cache-0')).metadata;

  for (const id of [
    'PersistentVolumeClaim/spare',
    'Secret/keys',
    'Service/edge',
    'Job/migrate',
    'Pod/cache-0',
  ]) {
    const [kind, name] = id.split('/');
    await kube.delete(kind, namespace, name);
  }
  const moved = userOfClaim('empty');
  moved.spec.replicas = 1;
  await kube.apply([moved, service('web', 81, 'none'), service('edge', 80), job], { namespace });
  await until('a new pod', async () => (await kube.get('Pod', namespace, 'cache-0')).metadata.uid !== uid);

  expect(await unnamed()).toEqual(
    expect.arrayContaining([
      `volume-erased PersistentVolume/${spare}`,
      `volume-unmounted PersistentVolume/${data}: Deployment/web`,
      'claim-deleted PersistentVolumeClaim/spare',
      'value-lost Secret/keys: made',
      'pods-stop StatefulSet/cache: 1 ready before, 0 at the fewest, 1 after',
      expect.stringContaining('fewer-pods Deployment/web'),
      'empty-dir StatefulSet/cache',
      'job-rerun Job/migrate',
      expect.stringContaining('address-lost Service/edge'),
      'port-lost Service/web: 80',
      'selector-empty Service/web',
      'reference-broken ServiceAccount/puller: Secret/keys',
      'object-absent Service/edge',
      'pruned Secret/keys',
    ]),
  );
  expect(await unnamed()).not.toContain('value-lost Secret/keys: given');
});

test('a plan must name a loss of data as one, and is told what did not come', () => {
  const harm = (type, name, severity) => ({ type, object: { kind: 'PersistentVolume', name }, severity });
  const erased = (name) => ({ type: 'volume-erased', object: `PersistentVolume/${name}`, severity: 'data' });
  const harmed = [
    harm('volume-erased', 'a', 'data'),
    harm('volume-erased', 'b', 'notice'),
    harm('volume-erased', 'c', 'data'),
  ];
  expect(compare([erased('a'), erased('b')], { steps: [{ forecast: [{ harmed }] }] })).toMatchObject({
    unnamed: ['volume-erased PersistentVolume/b'],
    notCome: ['volume-erased PersistentVolume/c'],
  });
});
