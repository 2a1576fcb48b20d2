import type { HookSettings } from '#lib/base/config/sections/remedies.ts';
import type { JsonObject } from '#lib/base/kube/json.ts';
import type { KubeObject, ObjectRef } from '#lib/base/kube/object.ts';
import { setAt } from '#lib/base/kube/path.ts';

/** Verbs on one named object. */
export interface Grant {
  object: ObjectRef;
  resource: string;
  verbs: string[];
}

/** `script` is fixed text. Every name reaches it through `env` or `args`. */
export interface Hook {
  name: string;
  namespace: string;
  script: string;
  env: Record<string, string>;
  args: string[];
  grants: Grant[];
  deadlineSeconds: number;
}

const RBAC = 'rbac.authorization.k8s.io';
export const NOBODY = 65_532;

/** The hook's ServiceAccount, its least RBAC and, last, its Job, whose pod meets the `restricted` level. */
export function hookObjects(hook: Hook, settings: HookSettings): KubeObject[] {
  const { name, namespace, script, env, args, deadlineSeconds } = hook;
  const job = jobObject({ name, namespace }, settings, {
    pod: {
      serviceAccountName: name,
      securityContext: { runAsNonRoot: true, runAsUser: NOBODY, runAsGroup: NOBODY },
      volumes: [{ name: 'home', emptyDir: {} }],
    },
    container: {
      command: ['sh', '-c', script, 'thaw'],
      ...(args.length > 0 && { args: args.map(literal) }),
      env: Object.entries({ ...env, HOME: '/tmp' }).map(([key, value]) => ({
        name: key,
        value: literal(value),
      })),
      volumeMounts: [{ name: 'home', mountPath: '/tmp' }],
    },
  });
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } },
    ...access(hook, 'Role'),
    ...access(hook, 'ClusterRole'),
    setAt(job, ['spec', 'activeDeadlineSeconds'], deadlineSeconds),
  ];
}

export function jobObject(
  metadata: { name: string; namespace: string },
  { image, imagePullSecrets }: HookSettings,
  { pod, container, capabilities = [] }: { pod: JsonObject; container: JsonObject; capabilities?: string[] },
): KubeObject {
  const securityContext = {
    allowPrivilegeEscalation: false,
    readOnlyRootFilesystem: true,
    capabilities: { drop: ['ALL'], ...(capabilities.length > 0 && { add: capabilities }) },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  const resources = { requests: { cpu: '50m', memory: '64Mi' }, limits: { memory: '256Mi' } };
  const spec = {
    restartPolicy: 'Never',
    ...(imagePullSecrets.length > 0 && { imagePullSecrets: imagePullSecrets.map((name) => ({ name })) }),
    ...pod,
    containers: [{ name: 'thaw', image, ...container, resources, securityContext }],
  };
  // A mesh's sidecar would keep the Job from ever completing.
  const annotations = { 'sidecar.istio.io/inject': 'false', 'linkerd.io/inject': 'disabled' };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata,
    spec: { backoffLimit: 2, template: { metadata: { annotations }, spec } },
  };
}

function access({ name, namespace, grants }: Hook, kind: 'Role' | 'ClusterRole'): KubeObject[] {
  const inScope = grants.filter(({ object }) => (object.namespace === null) === (kind === 'ClusterRole'));
  if (inScope.length === 0) return [];
  const alike = Object.groupBy(inScope, ({ object, resource, verbs }) =>
    [object.group, resource, ...verbs].join(),
  );
  const rules = Object.values(alike).flatMap((same = []) =>
    same.slice(0, 1).map(({ object, resource, verbs }) => ({
      apiGroups: [object.group],
      resources: [resource],
      resourceNames: same.map((grant) => grant.object.name),
      verbs,
    })),
  );
  const common = {
    apiVersion: `${RBAC}/v1`,
    kind,
    metadata: kind === 'Role' ? { name, namespace } : { name },
  };
  return [
    { ...common, rules },
    {
      ...common,
      kind: `${kind}Binding`,
      roleRef: { apiGroup: RBAC, kind, name },
      subjects: [{ kind: 'ServiceAccount', name, namespace }],
    },
  ];
}

/** The kubelet expands `$(NAME)` in arguments and environment values. */
function literal(text: string): string {
  return text.split('$').join('$$');
}
