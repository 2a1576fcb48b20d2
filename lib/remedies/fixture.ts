import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { remediesSchema } from '#lib/base/config/sections/remedies.ts';
import type { Json, JsonObject } from '#lib/base/kube/json.ts';
import { findObject, type KubeObject, refKey, refOf } from '#lib/base/kube/object.ts';
import { formatPath, getAt, parsePath, setAt } from '#lib/base/kube/path.ts';
import type { Cluster } from '#lib/clients/cluster/types.ts';
import { argocd } from '#lib/owners/argocd/index.ts';
import type { StepSpec } from '#lib/owners/step.ts';
import type { LiveOwner } from '#lib/owners/types.ts';
import { offerRemedies } from './offers.ts';
import type { Answers, Facts, Offer } from './types.ts';

type Values = Record<string, Json | undefined>;

/** `object` with values set by path. */
export function edited(object: KubeObject, values: Values): KubeObject {
  return Object.entries(values).reduce(
    (result, [path, value]) => setAt(result, parsePath(path), value),
    object,
  );
}

export function objectOf(apiVersion: string, kind: string, name: string, values: Values = {}): KubeObject {
  const scope = /Class$|^PersistentVolume$|^Namespace$|^CustomResource/.test(kind)
    ? {}
    : { namespace: 'shop' };
  return edited({ apiVersion, kind, metadata: { name, ...scope, uid: `uid-${name}` } }, values);
}

export function workload(kind: string, name: string, values: Values = {}): KubeObject {
  const labels = { app: name };
  return objectOf('apps/v1', kind, name, {
    spec: { replicas: 2, selector: { matchLabels: labels }, template: { metadata: { labels } } },
    ...values,
  });
}

export function storageClass(name: string, values: Values = {}): KubeObject {
  return objectOf('storage.k8s.io/v1', 'StorageClass', name, {
    provisioner: 'disk',
    allowVolumeExpansion: true,
    ...values,
  });
}

/** A bound claim of 1Gi in the class `standard`, and its volume. */
export function boundClaim(name: string, policy = 'Delete'): [KubeObject, KubeObject] {
  const common = { storageClassName: 'standard', accessModes: ['ReadWriteOnce'] };
  return [
    objectOf('v1', 'PersistentVolumeClaim', name, {
      spec: { ...common, volumeName: `pv-${name}`, resources: { requests: { storage: '1Gi' } } },
      'status.phase': 'Bound',
    }),
    objectOf('v1', 'PersistentVolume', `pv-${name}`, {
      spec: {
        ...common,
        capacity: { storage: '1Gi' },
        persistentVolumeReclaimPolicy: policy,
        claimRef: { namespace: 'shop', name },
      },
    }),
  ];
}

/** Git changes `culprits`, which are refused, and `others`, which are not. */
export function blockedBy(live: KubeObject, culprits: Values, others: Values = {}): Diagnosis {
  const was = (path: string): Json | undefined => getAt(live, parsePath(path));
  return {
    object: refOf(live),
    live,
    desired: edited(live, { ...others, ...culprits }),
    verdict: 'immutable',
    basis: 'dry-run',
    judged: true,
    fields: Object.entries(culprits).map(([path, desired = null]) => ({
      path,
      live: was(path) ?? null,
      desired,
    })),
    reverts: Object.keys(culprits).map((path) => ({ path: parsePath(path), value: was(path) })),
    message: 'field is immutable',
    code: 422,
    validAsNew: true,
  };
}

export function addedLabel(live: KubeObject, others: Values = {}): Diagnosis {
  return blockedBy(
    live,
    { 'spec.selector.matchLabels.tier': 'front' },
    { 'spec.template.metadata.labels.tier': 'front', ...others },
  );
}

/** An automated, pruning Application, in a cluster that holds `objects`. */
export function ownerOf(values: Values = {}, objects: KubeObject[] = []): LiveOwner {
  const spec: JsonObject = {
    project: 'default',
    source: { repoURL: 'https://git.invalid/shop.git', path: 'deploy' },
    destination: { namespace: 'shop' },
    syncPolicy: { automated: { prune: true } },
  };
  const object = objectOf('argoproj.io/v1alpha1', 'Application', 'shop', {
    'metadata.namespace': 'argocd',
    spec,
    ...values,
  });
  const reads: Pick<Cluster, 'get' | 'list' | 'resource'> = {
    get: async (ref) => findObject(objects, ref) ?? null,
    list: async (type) => objects.filter(({ kind }) => kind === type.kind),
    resource: async (type) => ({
      ...type,
      version: 'v1',
      plural: `${type.kind.toLowerCase()}s`,
      namespaced: true,
    }),
  };
  const home = reads as Cluster;
  const id = { tool: 'argocd', cluster: 'test', kind: 'Application', namespace: 'argocd', name: 'shop' };
  return { id, tool: argocd, object, home, destination: home };
}

type Situation = Partial<Facts> & { around?: KubeObject[]; app?: Values };

/** `around` is what else the cluster holds; `app` changes the Application. */
export async function factsOf(
  blocked: Diagnosis,
  { around = [], app, ...facts }: Situation = {},
): Promise<Facts> {
  const all = [blocked, ...(facts.alsoBlocked ?? [])];
  const of = (...kinds: string[]): KubeObject[] => around.filter(({ kind }) => kinds.includes(kind));
  return {
    blocked,
    alsoBlocked: [],
    wanted: [],
    rendered: all.map(({ desired }) => desired),
    moves: await argocd.moves(ownerOf(app)),
    surroundings: {
      claims: of('PersistentVolumeClaim'),
      volumes: of('PersistentVolume'),
      classes: of('StorageClass'),
      pods: of('Pod'),
      workloads: of('Deployment', 'StatefulSet', 'DaemonSet'),
      referrers: of('Ingress', 'CronJob'),
      contents: {},
      plurals: Object.fromEntries(all.map(({ object }) => [refKey(object), `${object.kind.toLowerCase()}s`])),
    },
    hook: { ...remediesSchema.parse(undefined).hook, namespace: 'shop' },
    probed: {},
    obstacles: {},
    ...facts,
  };
}

export function offersOf(facts: Facts, answers?: Answers): Record<string, Offer> {
  return Object.fromEntries(offerRemedies(facts, answers).map((offer) => [offer.id, offer]));
}

export function addedBy({ changes }: StepSpec): KubeObject[] {
  return changes.flatMap((change) => (change.type === 'add-objects' ? change.objects : []));
}

/** Each assignment of a step as `name path`, with its value. */
export function assignedBy({ changes }: StepSpec): Values {
  return Object.fromEntries(
    changes.flatMap((change) =>
      'assignments' in change
        ? change.assignments.map(({ path, value }) => [
            `${'object' in change ? change.object.name : 'owner'} ${formatPath(path)}`,
            value,
          ])
        : [],
    ),
  );
}
