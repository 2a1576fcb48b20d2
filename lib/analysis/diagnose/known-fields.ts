import type { Json } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { getAt, parsePath } from '#lib/base/kube/path.ts';
import { parseQuantity } from '#lib/base/kube/quantity.ts';
import { type Change, onlyReorders } from './changes.ts';

export interface KnownField {
  /** It covers everything below it. */
  path: string;
  /** The value of an absent field. */
  default?: Json;
  /** The first minor version of Kubernetes 1 that accepts the change. */
  mutableSince?: number;
  when?(facts: { change: Change; live: KubeObject; desired: KubeObject }): boolean;
}

type Condition = NonNullable<KnownField['when']>;

const at = (object: KubeObject, path: string): Json | undefined => getAt(object, parsePath(path));
const always = (...paths: string[]): KnownField[] => paths.map((path) => ({ path }));
const onceSet: Condition = ({ change }) => change.live !== undefined && change.live !== '';
const sealed = (...paths: string[]): KnownField[] =>
  paths.map((path) => ({ path, when: ({ live }) => live.immutable === true }));

/** The server keeps an allocated value that an update leaves out. */
const reallocated: Condition = ({ change, live, desired }) =>
  Boolean(change.live && change.desired) &&
  ![live, desired].some((it) => at(it, 'spec.type') === 'ExternalName');
const staysLoadBalancer: Condition = ({ live, desired }) =>
  [live, desired].every((object) => at(object, 'spec.type') === 'LoadBalancer');

const SCHEDULING =
  /^(?:metadata\.(?:labels|annotations)|spec\.(?:nodeSelector|tolerations|schedulingGates|affinity\.nodeAffinity))\b/;
const unlessWaitingToStart: Condition = ({ change, live }) =>
  at(live, 'spec.suspend') !== true ||
  at(live, 'status.startTime') !== undefined ||
  !SCHEDULING.test(change.path.slice(2).join('.'));

const POD_MUTABLE =
  /^(?:(?:initC|c)ontainers\.\d+\.image$|activeDeadlineSeconds|tolerations|schedulingGates)/;

const cannotResize: Condition = ({ change, live }) =>
  at(live, 'status.phase') !== 'Bound' ||
  (parseQuantity(change.desired) ?? 0) <= (parseQuantity(at(live, 'status.capacity.storage')) ?? 0);

const SELECTOR = always('spec.selector');

/** The fallback for a cluster that allows no dry-run, by `group/Kind`. A lab test holds each row to a real server. */
export const KNOWN_FIELDS: Record<string, KnownField[]> = {
  '/ConfigMap': sealed('data', 'binaryData', 'immutable'),
  '/Secret': [...sealed('data', 'stringData', 'immutable'), { path: 'type', default: 'Opaque' }],
  '/Service': [
    { path: 'spec.clusterIP', when: reallocated },
    { path: 'spec.loadBalancerClass', when: staysLoadBalancer },
    { path: 'spec.healthCheckNodePort', when: reallocated },
  ],
  '/Pod': [{ path: 'spec', when: ({ change }) => !POD_MUTABLE.test(change.path.slice(1).join('.')) }],
  '/PersistentVolumeClaim': [
    ...always('spec.accessModes', 'spec.selector', 'spec.dataSource', 'spec.resources.limits'),
    { path: 'spec.volumeMode', default: 'Filesystem' },
    { path: 'spec.storageClassName', when: ({ change }) => change.live !== undefined },
    { path: 'spec.volumeName', when: onceSet },
    { path: 'spec.resources.requests.storage', when: cannotResize },
  ],
  '/PersistentVolume': [
    ...always('spec.csi.driver', 'spec.csi.volumeHandle', 'spec.csi.volumeAttributes'),
    ...always('spec.nfs', 'spec.hostPath', 'spec.local'),
    { path: 'spec.volumeMode', default: 'Filesystem' },
    { path: 'spec.nodeAffinity', when: ({ live }) => at(live, 'spec.nodeAffinity') !== undefined },
  ],
  '/ResourceQuota': [{ path: 'spec.scopes', when: ({ change }) => !onlyReorders(change) }],
  'apps/Deployment': SELECTOR,
  'apps/DaemonSet': SELECTOR,
  'apps/ReplicaSet': SELECTOR,
  'apps/StatefulSet': [
    ...always('spec.selector', 'spec.serviceName', 'spec.volumeClaimTemplates'),
    { path: 'spec.podManagementPolicy', default: 'OrderedReady' },
    { path: 'spec.revisionHistoryLimit', default: 10, mutableSince: 33 },
  ],
  'batch/Job': [
    ...always('spec.selector', 'spec.podFailurePolicy', 'spec.backoffLimitPerIndex', 'spec.managedBy'),
    { path: 'spec.template', when: unlessWaitingToStart },
    { path: 'spec.completionMode', default: 'NonIndexed' },
    {
      path: 'spec.completions',
      default: 1,
      when: ({ live }) => at(live, 'spec.completionMode') !== 'Indexed',
    },
  ],
  'rbac.authorization.k8s.io/RoleBinding': always('roleRef.kind', 'roleRef.name'),
  'rbac.authorization.k8s.io/ClusterRoleBinding': always('roleRef.name'),
  'storage.k8s.io/StorageClass': [
    ...always('provisioner', 'parameters'),
    { path: 'reclaimPolicy', default: 'Delete' },
    { path: 'volumeBindingMode', default: 'Immediate' },
  ],
  'storage.k8s.io/CSIDriver': [
    { path: 'spec.attachRequired', default: true },
    { path: 'spec.volumeLifecycleModes', default: ['Persistent'] },
    { path: 'spec.podInfoOnMount', default: false, mutableSince: 30 },
    { path: 'spec.fsGroupPolicy', default: 'ReadWriteOnceWithFSType', mutableSince: 30 },
  ],
  'scheduling.k8s.io/PriorityClass': [
    { path: 'value' },
    { path: 'preemptionPolicy', default: 'PreemptLowerPriority' },
  ],
  'node.k8s.io/RuntimeClass': always('handler'),
  'networking.k8s.io/IngressClass': always('spec.controller'),
  'discovery.k8s.io/EndpointSlice': always('addressType'),
  'apiextensions.k8s.io/CustomResourceDefinition': always('spec.scope', 'spec.names.kind'),
};
