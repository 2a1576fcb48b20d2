import { culpritPaths } from '#lib/analysis/diagnose/blocked.ts';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import {
  describeRef,
  isType,
  type KubeObject,
  type ObjectType,
  refKey,
  refOf,
  typeName,
} from '#lib/base/kube/object.ts';
import { listAt, mapAt, textAt } from '#lib/base/kube/read.ts';
import { claimsOfSet, claimTemplateNames, CONTROLLERS, isOwnedBy, podsOf } from '#lib/base/kube/workloads.ts';
import { riskOf } from '../risk.ts';
import type { Risk, Surroundings } from '../types.ts';
import { deletesClaims } from './replicas.ts';
import { claimDeletionRisk, isRetained } from './storage.ts';

/** Kubernetes' own groups. An object of any other may stand for something outside the cluster. */
const BUILT_IN_GROUPS = new Set([
  '',
  'apps',
  'batch',
  'policy',
  'autoscaling',
  ...[
    'rbac.authorization',
    'storage',
    'networking',
    'scheduling',
    'node',
    'discovery',
    'admissionregistration',
    'apiregistration',
    'certificates',
    'coordination',
    'flowcontrol.apiserver',
    'resource',
  ].map((name) => `${name}.k8s.io`),
]);

export function isCustom({ group }: ObjectType): boolean {
  return !BUILT_IN_GROUPS.has(group);
}

type Hazard = (blocked: Diagnosis, surroundings: Surroundings) => Partial<Risk>;

const HAZARDS: Record<string, Hazard> = {
  Namespace: takesItsContents,
  'CustomResourceDefinition.apiextensions.k8s.io': takesItsContents,
  PersistentVolumeClaim: ({ live }, surroundings) =>
    live ? claimDeletionRisk(live, surroundings) : unread(),
  PersistentVolume: erasesVolume,
  'StatefulSet.apps': takesItsClaims,
  Service: losesAddresses,
  Secret: losesKeys,
  ConfigMap: losesKeys,
  'TargetGroupBinding.elbv2.k8s.aws': ({ object }) => ({
    warnings: [
      `The load balancer controller takes the pods out of the old target group of ${describeRef(object)}.`,
    ],
  }),
  'Job.batch': ({ object }) => ({
    warnings: [`${describeRef(object)} runs again from the start, and a run in progress is cut short.`],
  }),
};

/** What deleting the live object, with its dependents, and creating it anew would do. */
export function deletionRisk(blocked: Diagnosis, surroundings: Surroundings): Risk {
  const { object, live } = blocked;
  const hazard = HAZARDS[typeName(object)] ?? (isCustom(object) ? unknownKind : undefined);
  const ownedClaims = live ? (surroundings.claims ?? []).filter((claim) => isOwnedBy(claim, live)) : [];
  const pods = live && isType(object, ...CONTROLLERS, 'Job.batch') ? podsOf(live, surroundings.pods) : [];
  const risk = riskOf(
    { downtime: 'brief', deletes: [object, ...pods.map(refOf)] },
    hazard?.(blocked, surroundings) ?? {},
    ...ownedClaims.map((claim) => claimDeletionRisk(claim, surroundings)),
  );
  return { ...risk, deletes: [...new Map(risk.deletes.map((ref) => [refKey(ref), ref])).values()] };
}

function unread(): Partial<Risk> {
  return {
    dataLoss: 'possible',
    warnings: ['Thaw cannot read the live object, so it cannot tell whether data would go with it.'],
  };
}

function takesItsContents({ object }: Diagnosis, { contents }: Surroundings): Partial<Risk> {
  return {
    dataLoss: 'certain',
    downtime: 'extended',
    deletes: contents[refKey(object)] ?? [],
    warnings: [`Deleting ${describeRef(object)} deletes every object that belongs to it.`],
  };
}

function erasesVolume({ object, live }: Diagnosis): Partial<Risk> {
  if (!live) return unread();
  if (!isRetained(live)) {
    return {
      dataLoss: 'certain',
      warnings: [
        `The reclaim policy of ${describeRef(object)} is not Retain, so its storage is erased with it.`,
      ],
    };
  }
  const claim = textAt(live, 'spec', 'claimRef', 'name');
  return claim
    ? { dataLoss: 'possible', warnings: [`Claim ${claim} would lose its volume, ${object.name}.`] }
    : {};
}

export function isDeletedWithClaims(set: KubeObject): boolean {
  return deletesClaims(set, 'whenDeleted') && claimTemplateNames(set).length > 0;
}

function takesItsClaims({ object, live }: Diagnosis, surroundings: Surroundings): Partial<Risk> {
  if (!live) return unread();
  if (!isDeletedWithClaims(live)) return {};
  const claims = claimsOfSet(live, surroundings.claims ?? []);
  return {
    dataLoss: 'certain',
    deletes: claims.flatMap(({ claim }) => claimDeletionRisk(claim, surroundings).deletes),
    warnings: [`${describeRef(object)} has whenDeleted: Delete, so its claims are deleted with it.`],
  };
}

function losesAddresses({ object, live, desired }: Diagnosis): Partial<Risk> {
  const service = live ?? desired;
  const type = textAt(service, 'spec', 'type');
  const addresses = listAt(service, 'status', 'loadBalancer', 'ingress').flatMap(
    (ingress) => textAt(ingress, 'ip') ?? textAt(ingress, 'hostname') ?? [],
  );
  const lost =
    type === 'LoadBalancer'
      ? `its load balancer address${addresses.length > 0 ? ` (${addresses.join(', ')})` : ''}, cluster IP and node ports`
      : `its cluster IP${type === 'NodePort' ? ' and node ports' : ''}`;
  return { addressChange: true, warnings: [`${describeRef(object)} loses ${lost}.`] };
}

/** A controller or a person may have added keys that Git cannot bring back. */
function losesKeys(blocked: Diagnosis): Partial<Risk> {
  const { object, live, desired } = blocked;
  if (!live) return object.kind === 'Secret' ? unread() : {};
  const keysOf = (source: KubeObject): string[] =>
    ['data', 'stringData', 'binaryData'].flatMap((map) => Object.keys(mapAt(source, map)));
  const known = new Set([...keysOf(desired), ...culpritPaths(blocked).map((path) => path.at(-1))]);
  const lost = keysOf(live).filter((key) => !known.has(key));
  if (lost.length === 0) return {};
  return {
    dataLoss: 'possible',
    warnings: [
      `${describeRef(object)} has keys that are not in Git and would not come back: ${lost.join(', ')}.`,
    ],
  };
}

function unknownKind({ object, live }: Diagnosis): Partial<Risk> {
  const finalizers = listAt(live, 'metadata', 'finalizers').filter((name) => typeof name === 'string');
  const actor = finalizers.length > 0 ? `Its finalizer (${finalizers.join(', ')})` : 'Its operator';
  return {
    dataLoss: 'possible',
    warnings: [`${describeRef(object)} is a custom resource. ${actor} may destroy what it stands for.`],
  };
}
