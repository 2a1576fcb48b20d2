import { expect, test } from 'vitest';
import { refOf } from '#lib/base/kube/object.ts';
import { boundClaim, edited, objectOf, ownerOf, workload } from '#lib/remedies/fixture.ts';
import { unmetGates } from './gates.ts';

const unmet = (live, gate) => unmetGates(ownerOf({}, [live]), [{ object: refOf(live), ...gate }]);
const web = (status) =>
  workload('Deployment', 'web', {
    'metadata.generation': 2,
    status: { observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2, ...status },
  });
const job = (type) =>
  objectOf('batch/v1', 'Job', 'seed', { 'status.conditions': [{ type, status: 'True' }] });
const edge = objectOf('v1', 'Service', 'edge', {
  spec: { type: 'LoadBalancer', loadBalancerClass: 'example.com/nlb' },
});
const [claim] = boundClaim('data');

test.each([
  web(),
  job('Complete'),
  claim,
  edited(edge, { 'status.loadBalancer.ingress': [{ ip: '192.0.2.1' }] }),
])('a ready $kind lacks nothing', async (live) => expect(await unmet(live, { type: 'ready' })).toEqual([]));

test.each([
  ['has not been seen by its controller', web({ observedGeneration: 1 })],
  ['has rolled out 1 of 2 pods', web({ updatedReplicas: 1 })],
  ['still has old pods', web({ replicas: 3 })],
  ['has 0 of 2 pods ready', web({ availableReplicas: undefined })],
  ['has failed', job('Failed')],
  ['check that a controller serves the class example.com/nlb', edge],
  ['is Pending, not Bound', edited(claim, { status: undefined })],
])('says that an object %s', async (lack, live) => {
  expect(await unmet(live, { type: 'ready' })).toEqual([expect.stringContaining(lack)]);
});

test('the old object does not pass for the new one', async () => {
  expect(await unmet(claim, { type: 'recreated', formerUid: 'uid-data' })).toEqual([
    'PersistentVolumeClaim shop/data has not been recreated yet.',
  ]);
  expect(await unmet(claim, { type: 'recreated', formerUid: 'older' })).toEqual([]);
});

test('defaults and respelt quantities are no difference, but another value is', async () => {
  const fields = (path, value) => unmet(claim, { type: 'fields', assignments: [{ path, value }] });
  expect(await fields(['spec'], { resources: { requests: { storage: '1024Mi' } }, volumeMode: '' })).toEqual(
    [],
  );
  expect(await fields(['spec', 'storageClassName'], 'fast')).toEqual([
    expect.stringContaining('wanted spec.storageClassName'),
  ]);
  expect(await fields(['spec', 'volumeName'])).toEqual([
    expect.stringContaining('still has spec.volumeName'),
  ]);
});

test('a claim has grown only when its status says so', async () => {
  const sized = (storage) =>
    unmet(edited(claim, { 'status.capacity': { storage } }), { type: 'capacity', size: '2Gi' });
  expect(await sized('1Gi')).toEqual([expect.stringContaining('has 1Gi of 2Gi')]);
  expect(await sized('3Gi')).toEqual([]);
});
