import { isType, type KubeObject, type ObjectRef, type ObjectType } from './object.ts';
import { textAt } from './read.ts';

export function isRetained(volume: KubeObject): boolean {
  return (textAt(volume, 'spec', 'persistentVolumeReclaimPolicy') ?? 'Retain') === 'Retain';
}

export function claimOfVolume(volume: KubeObject): ObjectRef | null {
  const name = textAt(volume, 'spec', 'claimRef', 'name');
  const namespace = textAt(volume, 'spec', 'claimRef', 'namespace') ?? null;
  return name ? { group: '', kind: 'PersistentVolumeClaim', namespace, name } : null;
}

export function isStorage(object: ObjectRef): boolean {
  return isType(object, 'PersistentVolumeClaim', 'PersistentVolume');
}

export const CLAIM: ObjectType = { group: '', kind: 'PersistentVolumeClaim' };

export function volumeRef(name: string): ObjectRef {
  return { group: '', kind: 'PersistentVolume', namespace: null, name };
}

export function volumeNameOf(claim: KubeObject | null | undefined): string | undefined {
  return textAt(claim, 'spec', 'volumeName') || undefined;
}
