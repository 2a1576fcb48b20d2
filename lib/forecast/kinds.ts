import { isType, type ObjectType, typeName } from '#lib/base/kube/object.ts';
import { CONTROLLERS } from '#lib/base/kube/workloads.ts';

/** Kubernetes' own groups. An object of any other may stand for something outside the cluster. */
const BUILT_IN_GROUPS = new Set([
  '',
  'apps',
  'batch',
  'policy',
  'autoscaling',
  ...[
    'rbac.authorization',
    'storage',
    'networking',
    'scheduling',
    'node',
    'discovery',
    'admissionregistration',
    'apiregistration',
    'certificates',
    'coordination',
    'flowcontrol.apiserver',
    'resource',
  ].map((name) => `${name}.k8s.io`),
]);

export function isCustom({ group }: ObjectType): boolean {
  return !BUILT_IN_GROUPS.has(group);
}

/** Custom resources that only configure something, which their manifest brings back. */
const STATELESS =
  /^(?:TargetGroupBinding\.elbv2\.k8s\.aws|(?:ServiceMonitor|PodMonitor|Probe|PrometheusRule)\.monitoring\.coreos\.com|\w+Route\.gateway\.networking\.k8s\.io|\w+\.(?:networking\.istio\.io|traefik\.io))$/;

/** A custom resource whose operator may destroy what it stands for. */
export function standsForMore(type: ObjectType): boolean {
  return isCustom(type) && !STATELESS.test(typeName(type));
}

export function holdsObjects(type: ObjectType): boolean {
  return isType(type, 'Namespace', 'CustomResourceDefinition.apiextensions.k8s.io');
}

export function canHoldData(type: ObjectType): boolean {
  return (
    isType(type, 'PersistentVolumeClaim', 'PersistentVolume', 'StatefulSet.apps', 'Secret') ||
    holdsObjects(type) ||
    standsForMore(type)
  );
}

/** Everything that has a pod or a pod template. */
export const POD_HOLDERS = [...CONTROLLERS, 'Job.batch', 'CronJob.batch', 'Pod'];
