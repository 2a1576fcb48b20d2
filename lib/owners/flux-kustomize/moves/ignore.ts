import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { describeRef, isType, type ObjectRef } from '#lib/base/kube/object.ts';
import type { Move, Refusal } from '../../moves.ts';
import { annotate, markerKey } from '../markers.ts';

/** Little else of these can change after creation, so little is lost when Flux stops updating them. */
const FIXED_KINDS = [
  'Job.batch',
  'PersistentVolumeClaim',
  'PersistentVolume',
  'StorageClass.storage.k8s.io',
  'PriorityClass.scheduling.k8s.io',
  'RuntimeClass.node.k8s.io',
  'IngressClass.networking.k8s.io',
];

/** Flux sends the whole object before it looks at any ignore rule, so only skipping all of it gets past a refusal. */
export function ignore({ object, live }: Diagnosis): Move | Refusal {
  const name = describeRef(object);
  if (!isType(object, ...FIXED_KINDS) && live?.immutable !== true) {
    return {
      refusal: `Flux cannot leave out one field: it would have to stop updating all of ${name}. Use keep-live, which pins the cluster's value.`,
    };
  }
  return leaveAlone(object);
}

export function leaveAlone(object: ObjectRef): Move {
  const name = describeRef(object);
  return {
    changes: [annotate(object, markerKey('ssa'), 'IfNotPresent')],
    cleanUps: [],
    warnings: [
      `Flux cannot leave out one field, so it stops updating all of ${name}. It still creates it when it is missing.`,
    ],
  };
}
