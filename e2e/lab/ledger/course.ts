import type { KubeObject } from '#lib/base/kube/object.ts';
import { mapAt } from '#lib/base/kube/read.ts';
import type { Kube } from '../client/kube.ts';
import { until } from '../until.ts';
import { countReady, isReady, matches, workloadOf } from './pods.ts';
import { idOf, isPassing, ofKind } from './stock.ts';
import type { Course, Stock } from './types.ts';

/** Follows every event from `before` on, since a sample would miss a short gap. Gives the function that ends it. */
export async function followCourse(
  kube: Kube,
  namespace: string,
  before: Stock,
  signal: AbortSignal,
): Promise<(after: Stock) => Promise<Course>> {
  const course: Course = { fewestReady: new Map(), cutOff: new Set(), jobRuns: [] };
  const [pods, services] = [new Map<string, KubeObject>(), new Map<string, KubeObject>()];
  const jobs = new Set(ofKind(before, 'Job').map(({ metadata }) => metadata.uid));
  /** By Service: the workload that it reached last. */
  const reached = new Map<string, string>();
  let failure: unknown;

  function count(): void {
    for (const [id, fewest] of course.fewestReady)
      course.fewestReady.set(id, Math.min(fewest, countReady(pods.values(), id)));
    for (const [id, service] of services) {
      const selector = mapAt(service, 'spec', 'selector');
      const pod = [...pods.values()].find((one) => isReady(one) && matches(selector, one.metadata.labels));
      const last = reached.get(id);
      if (pod) reached.set(id, workloadOf(pod) ?? '');
      else if (reached.delete(id) && countReady(pods.values(), last ?? '') > 0) course.cutOff.add(id);
    }
  }

  function watch(api: string, plural: string, see: (object: KubeObject, isGone: boolean) => void): void {
    const events = kube.watch<KubeObject>(`${api}/namespaces/${namespace}/${plural}`, signal);
    void (async () => {
      for await (const { type, object } of events) see(object, type === 'DELETED');
      throw new Error(`The watch of ${plural} ended.`);
    })().catch((error: unknown) => (failure = error));
  }
  const keepIn = (known: Map<string, KubeObject>) => (object: KubeObject, isGone: boolean) => {
    if (isGone) known.delete(idOf(object));
    else known.set(idOf(object), object);
    count();
  };

  async function caughtUpWith(stock: Stock): Promise<void> {
    const newest = Math.max(0, ...stock.pods.map(({ metadata }) => Number(metadata.resourceVersion)));
    await until('the ledger to catch up', () => failure ?? seen >= newest, { interval: 20 });
    if (failure) throw failure;
  }

  let seen = 0;
  watch('/api/v1', 'pods', (pod, isGone) => {
    seen = Math.max(seen, Number(pod.metadata.resourceVersion));
    keepIn(pods)(pod, isGone);
  });
  watch('/api/v1', 'services', keepIn(services));
  watch('/apis/batch/v1', 'jobs', (job) => {
    if (!isPassing(job) && !jobs.has(job.metadata.uid)) course.jobRuns.push(idOf(job));
    jobs.add(job.metadata.uid);
  });
  const running = before.pods.filter(isReady);
  await until('the pods', () => running.every((pod) => pods.has(idOf(pod))), { interval: 20 });
  await caughtUpWith(before);
  for (const id of running.flatMap((pod) => workloadOf(pod) ?? []))
    course.fewestReady.set(id, countReady(running, id));

  return async (after) => {
    await caughtUpWith(after);
    return course;
  };
}
