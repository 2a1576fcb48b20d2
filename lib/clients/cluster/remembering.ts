import { hash } from 'node:crypto';
import { type KubeObject, type ObjectRef, type ObjectType, refKey } from '#lib/base/kube/object.ts';
import type { ApplyMode, Cluster, ListOptions } from './types.ts';

/** The cluster at one moment: each read and dry-run is sent once, and every later asker gets the same answer. */
export function remembering(cluster: Cluster): Cluster {
  function once<Args extends unknown[], Result>(
    ask: (...args: Args) => Promise<Result>,
    identify: (...args: Args) => unknown = (...args) => args,
  ): (...args: Args) => Promise<Result> {
    const answers = new Map<string, Promise<Result>>();
    return (...args) => {
      const key = hash('sha1', JSON.stringify(identify(...args)));
      const answer = answers.get(key) ?? ask(...args);
      answers.set(key, answer);
      return answer;
    };
  }
  return {
    ...cluster,
    get: once(
      (ref, version) => cluster.get(ref, version),
      (ref: ObjectRef, version?: string) => [refKey(ref), version],
    ),
    list: once((type: ObjectType, options?: ListOptions) => cluster.list(type, options)),
    dryRunCreate: once((desired: KubeObject, mode?: ApplyMode) => cluster.dryRunCreate(desired, mode)),
    dryRunUpdate: once(
      (desired, live, mode) => cluster.dryRunUpdate(desired, live, mode),
      (desired: KubeObject, _live: KubeObject, mode: ApplyMode) => [desired, mode],
    ),
  };
}
