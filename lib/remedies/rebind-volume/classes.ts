import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { mapAt, textAt } from '#lib/base/kube/read.ts';
import type { Facts } from '../types.ts';

const NO_PROVISIONER = 'kubernetes.io/no-provisioner';

function classOf(
  claim: KubeObject,
  { render: { objects: rendered }, surroundings }: Facts,
): KubeObject | undefined {
  const name = textAt(claim, 'spec', 'storageClassName');
  const classes = [
    ...(surroundings.classes ?? []),
    ...rendered.filter(({ kind }) => kind === 'StorageClass'),
  ];
  return classes.findLast(({ metadata }) =>
    name === undefined
      ? metadata.annotations?.['storageclass.kubernetes.io/is-default-class'] === 'true'
      : metadata.name === name,
  );
}

/** Whether a new volume would be made for this claim. Classes that cannot be read are taken to. */
export function provisions(claim: KubeObject, facts: Facts): boolean {
  const provisioner = textAt(classOf(claim, facts), 'provisioner');
  return facts.surroundings.classes === null || (provisioner ?? NO_PROVISIONER) !== NO_PROVISIONER;
}

/** Whether the new class makes another kind of volume, which relabelling the old one would only pretend to be. */
export function needsOtherStorage(claim: KubeObject, successor: KubeObject, facts: Facts): boolean {
  const [from, to] = [claim, successor].map((one) => {
    const storageClass = classOf(one, facts);
    return storageClass
      ? [storageClass.provisioner, mapAt(storageClass, 'parameters')]
      : textAt(one, 'spec', 'storageClassName');
  });
  return !isDeepStrictEqual(from, to);
}
