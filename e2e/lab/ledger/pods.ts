import type { JsonObject } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { listAt, mapAt, numberAt, textAt } from '#lib/base/kube/read.ts';
import { idOf, isRolledOut, ofKind, WORKLOADS } from './stock.ts';
import type { Loss, Period } from './types.ts';

/** By the pod's own name, since an orphan has no owner for a while. */
export function workloadOf({ metadata }: KubeObject): string | undefined {
  const { labels = {} } = metadata;
  const stem = textAt(metadata, 'generateName')?.slice(0, -1) ?? '';
  const hash = labels['pod-template-hash'];
  if (hash) return `Deployment/${stem.replace(`-${hash}`, '')}`;
  return labels['statefulset.kubernetes.io/pod-name'] ? `StatefulSet/${stem}` : undefined;
}

export function isReady(pod: KubeObject): boolean {
  return (
    !pod.metadata.deletionTimestamp &&
    listAt(pod, 'status', 'conditions').some(
      (condition) => textAt(condition, 'type') === 'Ready' && textAt(condition, 'status') === 'True',
    )
  );
}

export function countReady(pods: Iterable<KubeObject>, workload: string): number {
  return [...pods].filter((pod) => isReady(pod) && workloadOf(pod) === workload).length;
}

export function matches(required: JsonObject, labels: JsonObject = {}): boolean {
  return Object.entries(required).every(([key, value]) => labels[key] === value);
}

export function lostPods({ before, after, course }: Period): Loss[] {
  return [...course.fewestReady].flatMap(([object, fewest]): Loss[] => {
    const [had, has] = [countReady(before.pods, object), countReady(after.pods, object)];
    const detail = `${had} ready before, ${fewest} at the fewest, ${has} after`;
    // A rolling update takes one pod at a time, or a quarter of them.
    const dipped = fewest > 0 && fewest < Math.min(had, has) - Math.max(1, Math.floor(had / 4));
    return [
      ...(fewest === 0 ? [{ type: 'pods-stop', object, detail, severity: 'downtime' } as const] : []),
      ...(dipped || (has > 0 && has < had) ? [{ type: 'fewer-pods', object, detail }] : []),
    ];
  });
}

export function stalledRollOuts({ before, after }: Period): Loss[] {
  return ofKind(after, ...WORKLOADS)
    .filter((workload) => !isRolledOut(workload))
    .map((workload) => {
      const was = before.objects.get(idOf(workload));
      const standing = was !== undefined && !isRolledOut(was);
      return {
        type: 'pods-refused',
        object: idOf(workload),
        detail: JSON.stringify(workload.status),
        standing,
      };
    });
}

/** More pods than the workload asks for, so that nothing would ever stop the others. */
export function strayPods({ after }: Pick<Period, 'after'>): Loss[] {
  return [...new Set(after.pods.flatMap((pod) => workloadOf(pod) ?? []))]
    .filter((id) => countReady(after.pods, id) > (numberAt(after.objects.get(id), 'spec', 'replicas') ?? 0))
    .map((object) => ({ type: 'stray-pods', object }));
}

export function lostScratch({ before, after }: Period): Loss[] {
  const left = new Set(after.pods.map(({ metadata }) => metadata.uid));
  return before.pods
    .filter((pod) => isReady(pod) && !left.has(pod.metadata.uid))
    .filter((pod) => listAt(pod, 'spec', 'volumes').some((volume) => 'emptyDir' in mapAt(volume)))
    .flatMap((pod) => workloadOf(pod) ?? [])
    .map((object) => ({ type: 'empty-dir', object }));
}

export function jobReruns({ healthy, course }: Period): Loss[] {
  const hadJob = ofKind(healthy, 'Job').length > 0;
  return hadJob ? course.jobRuns.map((object) => ({ type: 'job-rerun', object })) : [];
}
