import {
  hasType,
  isType,
  type KubeObject,
  type ObjectRef,
  type ObjectType,
  refOf,
  typeName,
} from '#lib/base/kube/object.ts';
import { getAt, keysOf, type Path, scalarsOf } from '#lib/base/kube/path.ts';
import { CLAIM } from '#lib/base/kube/volumes.ts';
import { podSpecOf } from '#lib/base/kube/workloads.ts';

/** The kinds that other objects name, and how the paths that hold such a name end. */
const REFERENCES: Record<string, RegExp> = {
  ConfigMap: /(?:configMap(?:Ref|KeyRef)?\.name|configMapName)$/i,
  Secret: /(?:(?:secret(?:Ref|KeyRef)?|secrets|certificateRefs)\.name|secretName)$/i,
  PersistentVolumeClaim: /\.persistentVolumeClaim\.claimName$/,
  ServiceAccount: /\.serviceAccountName$/,
  Service: /\.(?:service|backendRefs)\.name$/,
  'StorageClass.storage.k8s.io': /\.storageClassName$/,
  'PriorityClass.scheduling.k8s.io': /\.priorityClassName$/,
  'IngressClass.networking.k8s.io': /\.(?:ingressClassName|kubernetes\.io\/ingress\.class)$/,
  'RuntimeClass.node.k8s.io': /\.runtimeClassName$/,
};

export const CLASS_USERS = [
  'Deployment.apps',
  'StatefulSet.apps',
  'DaemonSet.apps',
  'CronJob.batch',
  'PersistentVolumeClaim',
  'Ingress.networking.k8s.io',
];
/** What is looked through for names of an object in its namespace. */
export const REFERRERS = [...CLASS_USERS, 'Pod', 'ServiceAccount', 'ConfigMap'];

export function canBeNamed(type: ObjectType): boolean {
  return typeName(type) in REFERENCES;
}

function textsOf(referrer: KubeObject, target: ObjectRef): { path: Path; keys: string; text: string }[] {
  if (target.namespace !== null && refOf(referrer).namespace !== target.namespace) return [];
  return scalarsOf({
    ...referrer,
    status: undefined,
    metadata: { annotations: referrer.metadata.annotations },
  })
    .flatMap(({ path, value }) =>
      typeof value === 'string' && value.includes(target.name)
        ? [{ path, keys: keysOf(path).join('.'), text: value }]
        : [],
    )
    .toArray();
}

/** The paths in `referrer` that name `target`. */
export function referencesTo(target: ObjectRef, referrer: KubeObject): Path[] {
  const ending = REFERENCES[typeName(target)];
  if (!ending) return [];
  return textsOf(referrer, target)
    .filter(({ keys, text }) => text === target.name && ending.test(keys))
    .map(({ path }) => path);
}

/** Where an argument, a variable or a file holds the name of a Secret or ConfigMap as a word. Only a person can tell what it means there. */
export function mentionsOf(target: ObjectRef, referrer: KubeObject): Path[] {
  if (!isType(target, 'Secret', 'ConfigMap')) return [];
  const places = hasType(referrer, 'ConfigMap') ? /^data\./ : /\.(?:args|command|env\.value)$/;
  // With a slash before it, it is a name only after its namespace or its kind: anything else is a path.
  const before = `(?:^|[^\\w./-]|(?<![\\w/-])(?:${RegExp.escape(target.namespace ?? '')}|secrets?|configmaps?|\\$\\(\\w+\\))/)`;
  const word = new RegExp(`${before}${RegExp.escape(target.name)}(?![\\w./:=-])`, 'i');
  return textsOf(referrer, target)
    .filter(({ keys, text }) => places.test(keys) && word.test(text))
    .map(({ path }) => path);
}

/** What a workload's pods cannot start without. */
export function neededBy(workload: KubeObject): ObjectRef[] {
  const spec = podSpecOf(workload);
  const { namespace } = refOf(workload);
  return scalarsOf({ spec })
    .flatMap(({ path, value: name }) => {
      const keys = keysOf(path).join('.');
      const kind = ['ConfigMap', 'Secret', CLAIM.kind].find((type) => REFERENCES[type]?.test(keys));
      const isOptional =
        keys.includes('imagePullSecrets') || getAt({ spec }, [...path.slice(0, -1), 'optional']) === true;
      return kind && typeof name === 'string' && !isOptional ? [{ group: '', kind, namespace, name }] : [];
    })
    .toArray();
}
