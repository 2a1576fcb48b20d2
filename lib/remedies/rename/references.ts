import { type KubeObject, type ObjectRef, refOf, typeName } from '#lib/base/kube/object.ts';
import { keysOf, type Path, scalarsOf } from '#lib/base/kube/path.ts';

/** The kinds that can be renamed, and how the paths that refer to one end. */
const REFERENCES: Record<string, RegExp | null> = {
  'Job.batch': null,
  'RoleBinding.rbac.authorization.k8s.io': null,
  'ClusterRoleBinding.rbac.authorization.k8s.io': null,
  'TargetGroupBinding.elbv2.k8s.aws': null,
  ConfigMap: /(?:configMap(?:Ref|KeyRef)?\.name|configMapName)$/i,
  Secret: /(?:(?:secret(?:Ref|KeyRef)?|secrets|certificateRefs)\.name|secretName)$/i,
  'StorageClass.storage.k8s.io': /\.storageClassName$/,
  'PriorityClass.scheduling.k8s.io': /\.priorityClassName$/,
  'IngressClass.networking.k8s.io': /\.(?:ingressClassName|kubernetes\.io\/ingress\.class)$/,
  'RuntimeClass.node.k8s.io': /\.runtimeClassName$/,
};

export function canBeRenamed(object: ObjectRef): boolean {
  return typeName(object) in REFERENCES;
}

export function isUsedByName(object: ObjectRef): boolean {
  return Boolean(REFERENCES[typeName(object)]);
}

/** The paths in `referrer` that name `target`. */
export function referencesTo(target: ObjectRef, referrer: KubeObject): Path[] {
  const ending = REFERENCES[typeName(target)];
  if (!ending || (target.namespace !== null && refOf(referrer).namespace !== target.namespace)) return [];
  return scalarsOf(referrer)
    .filter(
      ({ path, value }) =>
        value === target.name && path[0] !== 'status' && ending.test(keysOf(path).join('.')),
    )
    .map(({ path }) => path)
    .toArray();
}
