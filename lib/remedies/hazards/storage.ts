import { describeRef, isType, type KubeObject, type ObjectRef, refOf } from '#lib/base/kube/object.ts';
import { textAt } from '#lib/base/kube/read.ts';
import { riskOf } from '../risk.ts';
import type { Risk, Surroundings } from '../types.ts';

export function volumeOf(claim: KubeObject, { volumes }: Surroundings): KubeObject | undefined {
  return volumes?.find(({ metadata }) => metadata.name === textAt(claim, 'spec', 'volumeName'));
}

export function isRetained(volume: KubeObject): boolean {
  return (textAt(volume, 'spec', 'persistentVolumeReclaimPolicy') ?? 'Retain') === 'Retain';
}

/** What becomes of the data when this live claim is deleted. */
export function claimDeletionRisk(claim: KubeObject, surroundings: Surroundings): Risk {
  const name = describeRef(refOf(claim));
  const deletes = [refOf(claim)];
  if (!textAt(claim, 'spec', 'volumeName')) return riskOf({ deletes });
  const volume = volumeOf(claim, surroundings);
  if (!volume) {
    const warning = `Thaw cannot read the volume of ${name}, so it cannot tell whether the data would survive.`;
    return riskOf({ dataLoss: 'possible', deletes, warnings: [warning] });
  }
  if (isRetained(volume)) {
    const warning = `The volume of ${name} would be kept, but no new claim would bind to it.`;
    return riskOf({ dataLoss: 'possible', deletes, warnings: [warning] });
  }
  return riskOf({
    dataLoss: 'certain',
    deletes: [...deletes, refOf(volume)],
    warnings: [`Deleting ${name} erases volume ${volume.metadata.name}, whose reclaim policy is not Retain.`],
  });
}

export function claimOfVolume(volume: KubeObject): ObjectRef | null {
  const name = textAt(volume, 'spec', 'claimRef', 'name');
  const namespace = textAt(volume, 'spec', 'claimRef', 'namespace') ?? null;
  return name ? { group: '', kind: 'PersistentVolumeClaim', namespace, name } : null;
}

export function isStorage(object: ObjectRef): boolean {
  return isType(object, 'PersistentVolumeClaim', 'PersistentVolume');
}

/** For a deletion that, unlike a hook, does not look at an unbound claim or volume again. */
export function lateBindingRisk(object: ObjectRef): Partial<Risk> {
  if (!isStorage(object)) return {};
  const warning = `${describeRef(object)} holds no data now, but may be bound at any time. Check that it still is not, just before it is deleted.`;
  return { dataLoss: 'possible', warnings: [warning] };
}

/** Stops a hook if its claim or volume was bound while the pull request waited. */
export const STILL_UNBOUND = `partner=$(kubectl get --namespace="$NAMESPACE" --output='jsonpath={.spec.volumeName}{.spec.claimRef.name}' -- "$RESOURCE" "$NAME")
if [ -n "$partner" ]; then
  echo "$NAME is now bound to $partner. Deleting it could destroy data. Make a new plan." >&2
  exit 1
fi
`;
