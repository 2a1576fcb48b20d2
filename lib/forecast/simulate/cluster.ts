// What Kubernetes' own controllers do when an object is written or deleted.

import {
  hasType,
  type KubeObject,
  objectKey,
  type ObjectRef,
  refOf,
  sameRef,
} from '#lib/base/kube/object.ts';
import { getAt, setAt } from '#lib/base/kube/path.ts';
import { numberAt, textAt } from '#lib/base/kube/read.ts';
import { isLarger, requestOf, sizeAt } from '#lib/base/kube/sizes.ts';
import { CLAIM, claimOfVolume, isRetained, volumeNameOf } from '#lib/base/kube/volumes.ts';
import {
  claimsOfSet,
  CONTROLLERS,
  deletesClaims,
  isOwnedBy,
  podsOf,
  replicasOf,
  SELECTOR,
} from '#lib/base/kube/workloads.ts';
import { ofType, volumeOf } from '../state.ts';
import type { Deletion, Simulation, State } from '../types.ts';

export function remove(simulation: Simulation, object: KubeObject, how: Omit<Deletion, 'object'>): void {
  const { after, deletions } = simulation;
  const key = objectKey(object);
  if (!after.delete(key)) return;
  if (simulation.state.has(key)) deletions.set(key, { ...how, object });
  for (const dependent of how.orphan ? [] : dependentsOf(after, object))
    remove(simulation, dependent, { cause: how.cause, by: 'cascade', orphan: false });
}

function dependentsOf(state: State, object: KubeObject): KubeObject[] {
  if (hasType(object, 'Pod', 'PersistentVolume')) return [];
  if (hasType(object, CLAIM.kind)) {
    const volume = volumeOf(state, object);
    return volume && !isRetained(volume) ? [volume] : [];
  }
  const claims = ofType(state, CLAIM.kind);
  if (hasType(object, 'Namespace'))
    return claims.filter(({ metadata }) => metadata.namespace === object.metadata.name);
  return [
    ...(hasType(object, ...CONTROLLERS) && getAt(object, SELECTOR)
      ? podsOf(object, ofType(state, 'Pod'))
      : []),
    ...(deletesClaims(object, 'whenDeleted') ? claimsOfSet(object, claims).map(({ claim }) => claim) : []),
    ...[...claims, ...ofType(state, 'Pod')].filter((other) => isOwnedBy(other, object)),
  ];
}

export function write(simulation: Simulation, object: KubeObject, cause: ObjectRef): void {
  const { after, deletions } = simulation;
  const key = objectKey(object);
  const deletion = deletions.get(key);
  const running = after.get(key) ?? (deletion?.orphan ? deletion.object : undefined);
  after.set(key, hasType(object, CLAIM.kind) ? bound(after, object, running) : object);
  if (!running || !deletesClaims(object, 'whenScaled')) return;
  // A claim goes with its pod, so only with one that is running now.
  const ordinalsOf = (set: KubeObject): ((ordinal: number) => boolean) => {
    const start = numberAt(set, 'spec', 'ordinals', 'start') ?? 0;
    return (ordinal) => ordinal >= start && ordinal < start + replicasOf(set);
  };
  const [had, has] = [ordinalsOf(running), ordinalsOf(object)];
  for (const { claim, ordinal } of claimsOfSet(object, ofType(after, CLAIM.kind)))
    if (had(ordinal) && !has(ordinal)) remove(simulation, claim, { cause, by: 'cascade', orphan: false });
}

/** A new claim gets the volume that is reserved for it, if that fits. Otherwise it gets an empty one. */
function bound(state: State, claim: KubeObject, present: KubeObject | undefined): KubeObject {
  const reserved = ofType(state, 'PersistentVolume').find((volume) => {
    const holder = claimOfVolume(volume);
    return (
      holder &&
      sameRef(holder, refOf(claim)) &&
      !textAt(volume, 'spec', 'claimRef', 'uid') &&
      !isLarger(requestOf(claim), sizeAt(volume, 'spec', 'capacity'))
    );
  });
  const volumeName = volumeNameOf(claim) ?? (present ? volumeNameOf(present) : reserved?.metadata.name);
  return setAt(claim, ['spec', 'volumeName'], volumeName);
}
