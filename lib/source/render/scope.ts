import { groupOf, type KubeObject } from '#lib/base/kube/object.ts';
import { getAt, setAt } from '#lib/base/kube/path.ts';
import type { ApiResource } from '#lib/clients/cluster/types.ts';

/** For when the cluster cannot be asked. */
const CLUSTER_SCOPED =
  /^(Cluster\w+|\w+Class|\w+WebhookConfiguration|\w+AdmissionPolicy(Binding)?|Namespace|Node|PersistentVolume|CustomResourceDefinition|APIService|CSIDriver|CSINode)$/;

/** Gives each namespaced object that names no namespace this one, and takes it from the cluster-scoped. */
export function namespaceFiller(
  namespace: string | null,
  served: ApiResource[],
  rendered: KubeObject[],
): (object: KubeObject) => KubeObject {
  const namespaced = new Map<string, boolean>();
  for (const crd of rendered.filter(({ kind }) => kind === 'CustomResourceDefinition')) {
    const key = JSON.stringify([getAt(crd, ['spec', 'group']), getAt(crd, ['spec', 'names', 'kind'])]);
    namespaced.set(key, getAt(crd, ['spec', 'scope']) !== 'Cluster');
  }
  for (const resource of served)
    namespaced.set(JSON.stringify([resource.group, resource.kind]), resource.namespaced);
  return (object) => {
    const isNamespaced =
      namespaced.get(JSON.stringify([groupOf(object.apiVersion), object.kind])) ??
      !CLUSTER_SCOPED.test(object.kind);
    return setAt(
      object,
      ['metadata', 'namespace'],
      (isNamespaced && (object.metadata.namespace || namespace)) || undefined,
    );
  };
}
