import { mayPass, Problem } from '#lib/base/errors/problem.ts';
import { type KubeObject, type ObjectRef, parseTypeName } from '#lib/base/kube/object.ts';
import type { Cluster, ListOptions } from '#lib/clients/cluster/types.ts';

/** Lists objects, and notes the types that RBAC hides. An outage throws, so that it is tried again. */
export function listerOf(
  cluster: Cluster | null,
  unlisted: Set<string>,
): (
  types: string[],
  namespaces: Iterable<string | undefined>,
  labelSelector?: string,
) => Promise<KubeObject[]> {
  async function listOne(type: string, options: ListOptions): Promise<KubeObject[]> {
    try {
      if (cluster) return await cluster.list(parseTypeName(type), options);
    } catch (error) {
      if (error instanceof Problem && error.kind === 'not-found') return [];
      if (mayPass(error)) throw error;
    }
    unlisted.add(type);
    return [];
  }
  return async (types, namespaces, labelSelector) => {
    const lists = [...namespaces].flatMap((namespace) =>
      types.map((type) => listOne(type, { namespace, labelSelector })),
    );
    return (await Promise.all(lists)).flat();
  };
}

/** Null where it does not exist. */
export async function tryGet(cluster: Cluster | null, ref: ObjectRef): Promise<KubeObject | null | 'unread'> {
  try {
    return cluster ? await cluster.get(ref) : 'unread';
  } catch (error) {
    if (mayPass(error)) throw error;
    return error instanceof Problem && error.kind === 'not-found' ? null : 'unread';
  }
}

export function namespacesOf(objects: readonly ObjectRef[]): Set<string> {
  return new Set(objects.flatMap(({ namespace }) => namespace ?? []));
}
