import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import type { Assignment } from '#lib/base/kube/field.ts';
import { describeRef, type KubeObject, refOf } from '#lib/base/kube/object.ts';
import { numberAt, textAt } from '#lib/base/kube/read.ts';
import { claimsOfSet } from '#lib/base/kube/workloads.ts';
import type { Facts, Risk, Surroundings } from '../types.ts';

export function deletesClaims(set: KubeObject, when: 'whenDeleted' | 'whenScaled'): boolean {
  return textAt(set, 'spec', 'persistentVolumeClaimRetentionPolicy', when) === 'Delete';
}

/** A workload whose manifest omits `replicas` comes back with one, unless the live count is pinned first. */
export function replicaPin({ live, desired }: Diagnosis): Assignment[] {
  const running = numberAt(live, 'spec', 'replicas') ?? 1;
  const omitted = numberAt(desired, 'spec', 'replicas') === undefined;
  return omitted && running !== 1 ? [{ path: ['spec', 'replicas'], value: running }] : [];
}

/** What the replica count does to a workload that is created anew, given `replicaPin`. */
export function replicaRisk(blocked: Diagnosis, { claims }: Surroundings): Partial<Risk> {
  const { object, live, desired } = blocked;
  const running = numberAt(live, 'spec', 'replicas') ?? 1;
  if (replicaPin(blocked).length > 0) {
    return {
      warnings: [
        `Git gives ${describeRef(object)} no replica count, so it would come back with 1. The plan pins the live count, ${running}, and leaves it there, since removing it can scale down. An autoscaler will now compete with it.`,
      ],
    };
  }
  const returning = numberAt(desired, 'spec', 'replicas') ?? running;
  if (!live || returning >= running) return {};
  const shrinks = `${describeRef(object)} runs ${running} replicas and would come back with ${returning}`;
  if (!deletesClaims(desired, 'whenScaled')) return { warnings: [`${shrinks}.`] };
  const firstCondemned = (numberAt(desired, 'spec', 'ordinals', 'start') ?? 0) + returning;
  const deletes = claimsOfSet(live, claims ?? [])
    .filter(({ ordinal }) => ordinal >= firstCondemned)
    .map(({ claim }) => refOf(claim));
  if (claims && deletes.length === 0) return { warnings: [`${shrinks}.`] };
  return {
    dataLoss: claims ? 'certain' : 'possible',
    deletes,
    warnings: [
      `${shrinks}; whenScaled: Delete then destroys the claims of the others. Set replicas to ${running} in Git first.`,
    ],
  };
}

/** `replicaRisk` where nothing is pinned, since the pods go anyway and no claim depends on the count. */
export function unpinnedReplicaRisk({ object, live, desired }: Diagnosis): Partial<Risk> {
  const running = numberAt(live, 'spec', 'replicas') ?? 1;
  const returning = numberAt(desired, 'spec', 'replicas') ?? 1;
  if (returning >= running) return {};
  return {
    warnings: [`${describeRef(object)} runs ${running} replicas and would come back with ${returning}.`],
  };
}

/** Without a render, Thaw can neither read the replica count that a StatefulSet comes back with, nor pin it. */
export function unseenReplicaRisk({ object, live }: Diagnosis, { unseen }: Facts): Partial<Risk> {
  const running = numberAt(live, 'spec', 'replicas') ?? 1;
  if (!unseen || !live || !deletesClaims(live, 'whenScaled') || running <= 1) return {};
  return {
    dataLoss: 'possible',
    warnings: [
      `Check that the manifest gives ${describeRef(object)} ${running} replicas. With fewer or none, whenScaled: Delete can destroy the claims of the others.`,
    ],
  };
}
