import type { KubeObject, ObjectRef } from '#lib/base/kube/object.ts';
import type { Cluster } from './types.ts';

/** An object as a message names it. The kind may be in lower case, and null is unsaid. */
export type Named = Pick<ObjectRef, 'kind' | 'namespace' | 'name'> & { group: string | null };

/** Every live object that fits. kubectl and Helm leave the namespace out of their errors. */
export async function searchNamed(cluster: Cluster, named: Named): Promise<KubeObject[]> {
  const type = (await cluster.resources()).find(
    ({ group, kind }) => kind.toLowerCase() === named.kind.toLowerCase() && group === (named.group ?? group),
  );
  if (!type) return [];
  const { group, kind, namespaced } = type;
  const { name, namespace } = named;
  if (namespaced && !namespace && cluster.namespaces.length === 0) return cluster.list(type, { name });
  const places = !namespaced ? [null] : namespace ? [namespace] : cluster.namespaces;
  const found = await Promise.all(
    places.map((place) => cluster.get({ group, kind, namespace: place, name })),
  );
  return found.filter((object) => object !== null);
}
