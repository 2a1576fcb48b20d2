import type { Json } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { listAt, mapAt, textAt } from '#lib/base/kube/read.ts';

function podOf(object: KubeObject): Json {
  return object.kind === 'ServiceAccount' ? object : mapAt(object, 'spec', 'template', 'spec');
}

/** The objects that a workload or ServiceAccount names, as `Kind/name`. */
export function namedBy(object: KubeObject): string[] {
  const pod = podOf(object);
  const inContainers = (list: string): Json[] =>
    listAt(pod, 'containers').flatMap((one) => listAt(one, list));
  const names = (kind: string, holders: Json[], ...path: string[]): string[] =>
    holders.flatMap((holder) => textAt(holder, ...path) ?? []).map((name) => `${kind}/${name}`);
  const [volumes, envFrom, env] = [listAt(pod, 'volumes'), inContainers('envFrom'), inContainers('env')];
  return [
    ...names('PersistentVolumeClaim', volumes, 'persistentVolumeClaim', 'claimName'),
    ...names('ConfigMap', volumes, 'configMap', 'name'),
    ...names('ConfigMap', envFrom, 'configMapRef', 'name'),
    ...names('ConfigMap', env, 'valueFrom', 'configMapKeyRef', 'name'),
    ...names('Secret', volumes, 'secret', 'secretName'),
    ...names('Secret', envFrom, 'secretRef', 'name'),
    ...names('Secret', env, 'valueFrom', 'secretKeyRef', 'name'),
    ...names('Secret', listAt(pod, 'imagePullSecrets'), 'name'),
    ...names('ServiceAccount', [pod], 'serviceAccountName'),
  ];
}

/** The words of a workload's arguments, or of a ConfigMap's files. */
export function wordsOf(object: KubeObject): string[] {
  const texts =
    object.kind === 'ConfigMap'
      ? Object.values(mapAt(object, 'data'))
      : listAt(podOf(object), 'containers').flatMap((container) => listAt(container, 'args'));
  return texts.flatMap((text) => (typeof text === 'string' ? text.split(/[\s=]/) : []));
}
