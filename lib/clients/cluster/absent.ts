import type { Problem } from '#lib/base/errors/problem.ts';
import type { Cluster } from './types.ts';

/** Stands for a cluster that Thaw knows by name only. Whatever it is asked fails with `problem`. */
export function absentCluster(name: string, problem: Problem): Cluster {
  const refuse = (): Promise<never> => Promise.reject(problem);
  const refuseEach = (): AsyncIterable<never> => ({ [Symbol.asyncIterator]: () => ({ next: refuse }) });
  return {
    name,
    server: '',
    namespace: 'default',
    namespaces: [],
    servers: [],
    wordings: [],
    version: refuse,
    resources: refuse,
    resource: refuse,
    schema: refuse,
    get: refuse,
    list: refuse,
    pages: refuseEach,
    watch: refuseEach,
    can: refuse,
    dryRunUpdate: refuse,
    dryRunCreate: refuse,
    dryRunPatch: refuse,
  };
}
