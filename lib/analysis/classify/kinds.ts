const BUILT_IN_KINDS = `APIService CSIDriver CSINode CSIStorageCapacity CertificateSigningRequest ClusterRole
  ClusterRoleBinding ConfigMap ControllerRevision CronJob CustomResourceDefinition DaemonSet Deployment DeviceClass
  EndpointSlice Endpoints Event FlowSchema HorizontalPodAutoscaler IPAddress Ingress IngressClass Job Lease LimitRange
  MutatingWebhookConfiguration Namespace NetworkPolicy Node PersistentVolume PersistentVolumeClaim Pod
  PodDisruptionBudget PriorityClass PriorityLevelConfiguration ReplicaSet ReplicationController ResourceClaim
  ResourceClaimTemplate ResourceQuota ResourceSlice Role RoleBinding RuntimeClass Secret Service ServiceAccount
  ServiceCIDR StatefulSet StorageClass ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
  ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass`.split(/\s+/);

const BUILT_IN_GROUP =
  /^(?:\w*|(?:admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io|(?:apps|authorization|build|image|project|route|template)\.openshift\.io)$/;

const LAST_WORD = new RegExp(
  `(?<=.{3})(?:${`account address backup binding bucket budget certificate claim class cluster config configuration connection
    control cron database definition deployment endpoint gateway group image instance issuer job key machine member monitor
    network node peer plane policy pool profile provider replication request resource restore role route rule run
    secret server service set snapshot source store subscription target template topic user volume`
    .split(/\s+/)
    .join('|')})$`,
);

/** Whether compiled code validates the type, and no CRD. */
export function isBuiltIn(kind: string, group: string | null): boolean {
  return group === null ? BUILT_IN_KINDS.includes(kind) : BUILT_IN_GROUP.test(group);
}

function singular(resource: string): string {
  return resource.replace(/ies$/, 'y').replace(/(?<=ss|x|ch|sh|tus|eus|gres|redis)es$|(?<!s)s$/, '');
}

function capitalised(kind: string): string {
  const start = LAST_WORD.exec(kind)?.index ?? 0;
  const word = kind.charAt(start).toUpperCase() + kind.slice(start + 1);
  return start === 0 ? word : capitalised(kind.slice(0, start)) + word;
}

/**
 * Some tools write `statefulset` or `persistentvolumeclaims`. The capitals come from the built-in kinds or from
 * the text around it; failing both, from the words that kinds commonly end in.
 */
export function kindOf(written: string, context: string): string {
  if (/^[A-Z]/.test(written)) return written;
  const spellings = [written.toLowerCase(), singular(written).toLowerCase()];
  const matches = (word: string): boolean => spellings.includes(word.toLowerCase());
  return (
    BUILT_IN_KINDS.find(matches) ??
    context.match(/\b[A-Z]\w+/g)?.find(matches) ??
    capitalised(singular(written))
  );
}
