import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane, until } from '#e2e/lab/index.ts';
import { refOf } from '#lib/base/kube/object.ts';
import { loadClusters } from '#lib/clients/cluster/clusters.ts';
import { diagnose } from './diagnose.ts';
import { edited, example } from './fixtures/objects.ts';
import { KNOWN_FIELDS } from './known-fields.ts';

const SELECTOR = { 'spec.selector.matchExpressions': [{ key: 'app', operator: 'Exists' }] };
const source = (key, from, to) => [{ [`spec.${key}`]: to }, { 'spec.csi': undefined, [`spec.${key}`]: from }];
const one = (edits) => Object.entries(edits).map(([path, value]) => [{ [path]: value }]);

/** By kind: what Git changes, and how the example was applied. Some are there to be accepted. */
const CHANGES = {
  ConfigMap: [
    ...one({ 'data.a': '2', 'binaryData.b': 'Mg==', immutable: false }),
    [{ 'data.a': '2' }, { immutable: false }],
  ],
  Secret: [
    ...one({ 'data.a': 'Mg==', 'stringData.b': '2', immutable: false, type: 'example.com/a' }),
    [{ type: undefined }, { type: 'Opaque' }],
  ],
  Service: [
    ...one({
      'spec.clusterIP': '10.96.0.9',
      'spec.loadBalancerClass': 'example.com/b',
      'spec.healthCheckNodePort': 30_001,
    }),
    [{ 'spec.clusterIP': undefined }, { 'spec.clusterIP': '10.96.0.8' }],
    [{ 'spec.type': 'NodePort', 'spec.loadBalancerClass': undefined }],
  ],
  Pod: one({ 'spec.hostname': 'b', 'spec.containers[0].image': 'b', 'spec.activeDeadlineSeconds': 9 }),
  PersistentVolumeClaim: [
    ...one({
      'spec.accessModes': ['ReadWriteMany'],
      'spec.selector.matchLabels.a': 'b',
      'spec.dataSource': { kind: 'PersistentVolumeClaim', name: 'b' },
      'spec.resources.limits.storage': '2Gi',
      'spec.resources.requests.storage': '2Gi',
      'spec.volumeMode': 'Block',
      'spec.storageClassName': 'b',
      'spec.volumeName': 'b',
    }),
    [{ 'spec.volumeName': 'b' }, { 'spec.volumeName': 'a' }],
  ],
  PersistentVolume: [
    ...one({
      'spec.csi.driver': 'b.example.com',
      'spec.csi.volumeHandle': 'b',
      'spec.csi.volumeAttributes.a': 'b',
      'spec.volumeMode': 'Block',
      'spec.nodeAffinity': undefined,
      'spec.capacity.storage': '2Gi',
    }),
    source('nfs', { server: 'a', path: '/a' }, { server: 'b', path: '/a' }),
    source('hostPath', { path: '/a' }, { path: '/b' }),
    source('local', { path: '/a' }, { path: '/b' }),
  ],
  ResourceQuota: one({ 'spec.scopes': ['NotTerminating'] }),
  Deployment: one({ ...SELECTOR, 'spec.replicas': 1 }),
  DaemonSet: one(SELECTOR),
  ReplicaSet: one(SELECTOR),
  StatefulSet: one({
    ...SELECTOR,
    'spec.serviceName': 'b',
    'spec.volumeClaimTemplates[0].spec.volumeMode': 'Block',
    'spec.podManagementPolicy': 'Parallel',
    'spec.revisionHistoryLimit': 3,
    'spec.minReadySeconds': 3,
  }),
  Job: [
    ...one({
      ...SELECTOR,
      'spec.podFailurePolicy.rules': [{ action: 'FailJob', onExitCodes: { operator: 'In', values: [1] } }],
      'spec.managedBy': 'example.com/b',
      'spec.template.spec.containers[0].image': 'b',
      'spec.template.spec.nodeSelector.a': 'b',
      'spec.completionMode': 'Indexed',
      'spec.completions': 2,
    }),
    [
      { 'spec.backoffLimitPerIndex': 2 },
      { 'spec.completionMode': 'Indexed', 'spec.completions': 1, 'spec.backoffLimitPerIndex': 1 },
    ],
  ],
  RoleBinding: one({ 'roleRef.kind': 'Role', 'roleRef.name': 'b' }),
  ClusterRoleBinding: one({ 'roleRef.name': 'b' }),
  StorageClass: one({
    provisioner: 'b.example.com',
    'parameters.a': 'b',
    reclaimPolicy: 'Retain',
    volumeBindingMode: 'WaitForFirstConsumer',
  }),
  CSIDriver: one({
    'spec.attachRequired': false,
    'spec.volumeLifecycleModes': ['Ephemeral'],
    'spec.podInfoOnMount': true,
    'spec.fsGroupPolicy': 'File',
  }),
  PriorityClass: one({ value: 2, preemptionPolicy: 'Never' }),
  RuntimeClass: one({ handler: 'b' }),
  IngressClass: one({ 'spec.controller': 'example.com/b' }),
  EndpointSlice: one({ addressType: 'IPv6' }),
  CustomResourceDefinition: one({ 'spec.scope': 'Cluster', 'spec.names.kind': 'Gadget' }),
};

// A control plane of its own is the version of `kube-apiserver` on PATH, and has no controllers to race with.
let plane, namespace, admin, reader;
beforeAll(async () => {
  plane = await startControlPlane();
  namespace = await plane.kube.namespace();
  const readOnly = await plane.kube.kubeconfigWith([{ apiGroups: ['*'], resources: ['*'], verbs: ['get'] }]);
  [admin, reader] = [plane.kubeconfig, readOnly].map((KUBECONFIG) => loadClusters([], { KUBECONFIG }).all[0]);
  await plane.kube.apply(example('CustomResourceDefinition'));
  await until('the CRD', () => reader.resource(refOf(example('Widget'))));
});
afterAll(() => plane?.stop());

test('every row of the table has a change here', () => {
  const untried = Object.entries(KNOWN_FIELDS).flatMap(([type, fields]) => {
    const tried = (CHANGES[type.split('/')[1]] ?? []).flatMap(([edits]) => Object.keys(edits));
    return fields
      .filter(({ path }) => !tried.some((it) => it.startsWith(path)))
      .map(({ path }) => `${type} ${path}`);
  });
  expect(untried).toEqual([]);
});

const rows = Object.entries(CHANGES).flatMap(([kind, changes]) =>
  changes.map(([edits, before]) => ({ kind, edits, before, path: Object.keys(edits)[0] })),
);
test.for(rows)('the table and the server agree on $kind $path', async ({ kind, edits, before }) => {
  const { namespaced } = await admin.resource(refOf(example(kind)));
  const object = example(kind, namespaced ? namespace : undefined, before);
  await plane.kube.apply(object);
  const desired = edited(object, edits);
  const [judged, inferred] = await Promise.all([diagnose(admin, desired), diagnose(reader, desired)]);
  expect(['accepted', 'immutable'], judged.message).toContain(judged.verdict);
  expect(inferred.basis).toBe('inferred');
  expect(inferred.fields).toEqual(judged.fields);
});
