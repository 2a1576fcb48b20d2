import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { type KubeObject, kubeObjectSchema } from '#lib/base/kube/object.ts';
import { writeKubeconfig } from '../kubeconfig.ts';
import { unique } from '../names.ts';
import type { ClusterState } from '../state.ts';
import { basePath, createDiscovery } from './discovery.ts';
import { connectKubeApi, type KubeApi, KubeError } from './kube-api.ts';

/** `Deployment`, or `apps/v1/Deployment` where the kind alone is ambiguous. */
type Kind = string;
/** Null for a cluster-scoped object. */
type Namespace = string | null;

/** The cluster, as its administrator. */
export interface Kube extends KubeApi {
  /** Server-side applies YAML text, an object or a list of objects. Returns the last one as stored. */
  apply: (
    manifests: string | object,
    options?: { namespace?: string; manager?: string },
  ) => Promise<KubeObject>;
  get: <T = KubeObject>(kind: Kind, namespace: Namespace, name: string) => Promise<T>;
  find: <T = KubeObject>(kind: Kind, namespace: Namespace, name: string) => Promise<T | undefined>;
  list: <T = KubeObject>(kind: Kind, namespace: Namespace, labelSelector?: string) => Promise<T[]>;
  /** A JSON merge patch. `name` may end in a subresource: `web/status`. */
  patch: (kind: Kind, namespace: Namespace, name: string, patch: object) => Promise<KubeObject>;
  /** Does nothing if the object is already gone. */
  delete: (kind: Kind, namespace: Namespace, name: string, options?: object) => Promise<void>;
  /** Creates a namespace with a unique name. With `runHooks`, its kubectl Jobs really run. */
  namespace: (prefix?: string, options?: { runHooks?: boolean }) => Promise<string>;
  /** The path of a kubeconfig for an existing ServiceAccount. */
  kubeconfigOf: (namespace: string, serviceAccount: string) => Promise<string>;
  /** The path of a kubeconfig for a new ServiceAccount with these RBAC rules, in one namespace or in all. */
  kubeconfigWith: (rules: object[], options?: { namespace?: string }) => Promise<string>;
  /** The local folder that hooks see as this PersistentVolume's contents. */
  volumeFolder: (volume: string) => string;
}

export function connectKube(state: ClusterState): Kube {
  const api = connectKubeApi(state);
  const discover = createDiscovery(api);

  async function pathOf(kind: Kind, namespace: Namespace, name?: string): Promise<string> {
    const { apiVersion, plural, namespaced } = await discover(kind);
    const scope = namespaced && namespace ? `/namespaces/${namespace}` : '';
    return `${basePath(apiVersion)}${scope}/${plural}${name ? `/${name}` : ''}`;
  }

  const kube: Kube = {
    ...api,
    async apply(manifests, { namespace = 'default', manager = 'lab' } = {}) {
      let stored: KubeObject | undefined;
      for (const object of objectsOf(manifests)) {
        const { apiVersion, kind, metadata } = object;
        const path = await pathOf(`${apiVersion}/${kind}`, metadata.namespace ?? namespace, metadata.name);
        const url = `${path}?fieldManager=${manager}&force=true`;
        stored = await api.request<KubeObject>('PATCH', url, object, 'application/apply-patch+yaml');
      }
      if (!stored) throw new Error('There is nothing to apply.');
      return stored;
    },
    get: async (kind, namespace, name) => api.request('GET', await pathOf(kind, namespace, name)),
    find: <T>(kind: Kind, namespace: Namespace, name: string) =>
      kube.get<T>(kind, namespace, name).catch(ignoreMissing),
    async list<T>(kind: Kind, namespace: Namespace, labelSelector = '') {
      const url = `${await pathOf(kind, namespace)}?labelSelector=${encodeURIComponent(labelSelector)}`;
      const type = await discover(kind);
      const { items } = await api.request<{ items: T[] }>('GET', url);
      return items.map((item) => ({ apiVersion: type.apiVersion, kind: type.kind, ...item }));
    },
    patch: async (kind, namespace, name, patch) =>
      api.request('PATCH', await pathOf(kind, namespace, name), patch, 'application/merge-patch+json'),
    async delete(kind, namespace, name, options = { propagationPolicy: 'Background' }) {
      await api.request('DELETE', await pathOf(kind, namespace, name), options).catch(ignoreMissing);
    },
    async namespace(prefix = 'test', { runHooks = false } = {}) {
      const name = unique(prefix);
      const labels = runHooks ? { [RUN_HOOKS_LABEL]: 'true' } : {};
      await kube.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
      // Pods are refused until this account exists, and its controller may be late or absent.
      await kube.apply(serviceAccount(name, 'default'));
      return name;
    },
    async kubeconfigOf(namespace, name) {
      const path = await pathOf('ServiceAccount', namespace, `${name}/token`);
      const tokenRequest = { spec: { expirationSeconds: 86_400 } };
      const { status } = await api.request<{ status: { token: string } }>('POST', path, tokenRequest);
      return writeKubeconfig({ ...state, token: status.token }, namespace);
    },
    async kubeconfigWith(rules, { namespace } = {}) {
      const name = unique('account');
      const home = namespace ?? 'default';
      const kind = namespace ? 'Role' : 'ClusterRole';
      const common = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name, namespace } };
      const subjects = [{ kind: 'ServiceAccount', namespace: home, name }];
      await kube.apply([
        serviceAccount(home, name),
        { ...common, kind, rules },
        { ...common, kind: `${kind}Binding`, roleRef: { kind, name }, subjects },
      ]);
      return kube.kubeconfigOf(home, name);
    },
    volumeFolder(volume) {
      const folder = join(state.dir, 'volumes', volume);
      mkdirSync(folder, { recursive: true });
      return folder;
    },
  };
  return kube;
}

function objectsOf(manifests: string | object): KubeObject[] {
  const documents: unknown[] =
    typeof manifests === 'string'
      ? parseAllDocuments(manifests, { version: '1.1' }).map((document) => document.toJS() as unknown)
      : [manifests].flat();
  return documents.filter(Boolean).map((document) => kubeObjectSchema.parse(document));
}

function serviceAccount(namespace: string, name: string): KubeObject {
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } };
}

function ignoreMissing(error: unknown): undefined {
  if (error instanceof KubeError && error.status === 404) return undefined;
  throw error;
}

export const RUN_HOOKS_LABEL = 'lab.example.com/run-hooks';
