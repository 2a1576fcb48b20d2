import { type KubeObject, refOf, typeName } from './object.ts';
import { listAt, numberAt, textAt } from './read.ts';

type Lack = (object: KubeObject) => string | null;

const LACKS: Record<string, Lack> = {
  'Deployment.apps': (object) => rollOut(object, ['updatedReplicas', 'availableReplicas']),
  'ReplicaSet.apps': (object) => rollOut(object, ['readyReplicas', 'readyReplicas']),
  'StatefulSet.apps': (object) =>
    rollOut(object, [updatesAllPods(object) ? 'updatedReplicas' : 'replicas', 'readyReplicas']),
  'DaemonSet.apps': (object) =>
    rollOut(
      object,
      [updatesAllPods(object) ? 'updatedNumberScheduled' : 'currentNumberScheduled', 'numberAvailable'],
      numberAt(object, 'status', 'desiredNumberScheduled') ?? 0,
    ),
  'Job.batch': (job) => {
    const conditions = listAt(job, 'status', 'conditions')
      .filter((condition) => textAt(condition, 'status') === 'True')
      .map((condition) => textAt(condition, 'type'));
    if (conditions.includes('Complete') || conditions.includes('Suspended')) return null;
    return conditions.includes('Failed') ? "has failed; see its pods' logs" : 'has not completed yet';
  },
  Service: (service) => {
    if (
      textAt(service, 'spec', 'type') !== 'LoadBalancer' ||
      listAt(service, 'status', 'loadBalancer', 'ingress').length > 0
    )
      return null;
    const className = textAt(service, 'spec', 'loadBalancerClass');
    return `has no load balancer address yet${className ? `; check that a controller serves the class ${className}` : ''}`;
  },
  PersistentVolumeClaim: (claim) => {
    const phase = textAt(claim, 'status', 'phase') ?? 'Pending';
    return phase === 'Bound' ? null : `is ${phase}, not Bound`;
  },
  PersistentVolume: (volume) => {
    const phase = textAt(volume, 'status', 'phase') ?? 'Pending';
    return phase === 'Bound' || phase === 'Available' ? null : `is ${phase}`;
  },
};

/** What the object's controller has not done yet, as the end of a sentence. Null when it is ready. */
export function lackOf(object: KubeObject): string | null {
  if (object.metadata.deletionTimestamp) return 'is still being deleted';
  return LACKS[typeName(refOf(object))]?.(object) ?? null;
}

function updatesAllPods(object: KubeObject): boolean {
  const partition = numberAt(object, 'spec', 'updateStrategy', 'rollingUpdate', 'partition');
  return textAt(object, 'spec', 'updateStrategy', 'type') !== 'OnDelete' && !partition;
}

function rollOut(
  object: KubeObject,
  [updatedKey, readyKey]: [string, string],
  wanted: number = numberAt(object, 'spec', 'replicas') ?? 1,
): string | null {
  const count = (key: string): number => numberAt(object, 'status', key) ?? 0;
  if (count('observedGeneration') < (numberAt(object, 'metadata', 'generation') ?? 0))
    return 'has not been seen by its controller yet';
  if (count(updatedKey) < wanted) return `has rolled out ${count(updatedKey)} of ${wanted} pods`;
  if (count('replicas') > wanted) return 'still has old pods';
  return count(readyKey) < wanted ? `has ${count(readyKey)} of ${wanted} pods ready` : null;
}

/** Whether it will never be ready as it is. */
export function hasFailed(object: KubeObject): boolean {
  return listAt(object, 'status', 'conditions').some(
    (condition) =>
      textAt(condition, 'reason') === 'ProgressDeadlineExceeded' ||
      (object.kind === 'Job' &&
        textAt(condition, 'type') === 'Failed' &&
        textAt(condition, 'status') === 'True'),
  );
}
