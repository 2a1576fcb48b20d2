import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { ifReadable } from '#lib/base/errors/problem.ts';
import {
  isType,
  type KubeObject,
  type ObjectRef,
  type ObjectType,
  refKey,
  refOf,
  sameRef,
} from '#lib/base/kube/object.ts';
import { textAt } from '#lib/base/kube/read.ts';
import { claimsOfSet, isOwnedBy } from '#lib/base/kube/workloads.ts';
import type { Cluster } from '#lib/clients/cluster/types.ts';
import { claimOfVolume } from './hazards/storage.ts';
import type { Surroundings } from './types.ts';

const CLAIMS = { group: '', kind: 'PersistentVolumeClaim' };
const PODS = { group: '', kind: 'Pod' };
const CLASSES = { group: 'storage.k8s.io', kind: 'StorageClass' };
const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) => ({ group: 'apps', kind }));
const REFERRERS = [
  { group: 'networking.k8s.io', kind: 'Ingress' },
  { group: 'batch', kind: 'CronJob' },
];
const USED_ANYWHERE = [
  'IngressClass.networking.k8s.io',
  'StorageClass.storage.k8s.io',
  'PriorityClass.scheduling.k8s.io',
  'RuntimeClass.node.k8s.io',
];
const MOST_CONTENTS = 200;

export async function readSurroundings(
  cluster: Cluster | null,
  blocked: readonly Diagnosis[],
): Promise<Surroundings> {
  if (!cluster)
    return {
      claims: null,
      volumes: null,
      classes: null,
      pods: null,
      workloads: null,
      referrers: null,
      contents: {},
      plurals: {},
    };
  const namespaces = new Set(
    blocked.flatMap(({ object, live }) => object.namespace ?? (live && claimOfVolume(live)?.namespace) ?? []),
  );
  const list = (
    types: ObjectType[],
    scopes: Iterable<string | undefined> = namespaces,
  ): Promise<KubeObject[] | null> =>
    ifReadable(
      Promise.all([...scopes].flatMap((namespace) => types.map((type) => cluster.list(type, { namespace })))),
    ).then((lists) => lists?.flat() ?? null);
  // A class is used from any namespace.
  const everywhere = blocked.some(({ object }) => isType(object, ...USED_ANYWHERE));
  const listUsers = async (types: ObjectType[]): Promise<KubeObject[] | null> =>
    (everywhere ? await list(types, [undefined]) : null) ?? list(types);
  const isNamed = everywhere || blocked.some(({ object }) => isType(object, 'ConfigMap', 'Secret'));
  const [claims, classes, pods, workloads, referrers, contents, plurals] = await Promise.all([
    listUsers([CLAIMS]),
    list([CLASSES], [undefined]),
    list([PODS]),
    listUsers(WORKLOADS),
    list(isNamed ? REFERRERS : [], everywhere ? [undefined] : namespaces),
    byObject(blocked, (one) => contentsOf(cluster, one)),
    byObject(blocked, async ({ object }) => (await cluster.resource(object)).plural),
  ]);
  const volumes = await ifReadable(
    volumesOf(
      cluster,
      (claims ?? []).filter((claim) => concerns(claim, blocked)),
    ),
  );
  return { claims, volumes, classes, pods, workloads, referrers, contents, plurals };
}

async function byObject<T>(
  blocked: readonly Diagnosis[],
  read: (one: Diagnosis) => Promise<T>,
): Promise<Record<string, T>> {
  const values = await Promise.all(blocked.map((one) => ifReadable(read(one))));
  return Object.fromEntries(
    blocked.flatMap(({ object }, index) => (values[index] ? [[refKey(object), values[index]]] : [])),
  );
}

function concerns(claim: KubeObject, blocked: readonly Diagnosis[]): boolean {
  return blocked.some(
    ({ object, live }) =>
      sameRef(object, refOf(claim)) ||
      (live && (isOwnedBy(claim, live) || claimsOfSet(live, [claim]).length > 0)),
  );
}

async function volumesOf(cluster: Cluster, claims: readonly KubeObject[]): Promise<KubeObject[]> {
  const names = claims.flatMap((claim) => textAt(claim, 'spec', 'volumeName') || []);
  const volumes = await Promise.all(
    names.map((name) => cluster.get({ group: '', kind: 'PersistentVolume', namespace: null, name })),
  );
  return volumes.filter((volume) => volume !== null);
}

async function contentsOf(cluster: Cluster, { object, live }: Diagnosis): Promise<ObjectRef[]> {
  const lists = isType(object, 'Namespace')
    ? [CLAIMS, ...WORKLOADS].map((type) => cluster.list(type, { namespace: object.name }))
    : isType(object, 'CustomResourceDefinition.apiextensions.k8s.io')
      ? [
          cluster.list({
            group: textAt(live, 'spec', 'group') ?? '',
            kind: textAt(live, 'spec', 'names', 'kind') ?? '',
          }),
        ]
      : [];
  return (await Promise.all(lists)).flat().slice(0, MOST_CONTENTS).map(refOf);
}
