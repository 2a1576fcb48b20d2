import { LRUCache } from 'lru-cache';
import { textAt } from '#lib/base/kube/read.ts';
import type { Cluster } from '#lib/clients/cluster/types.ts';
import { texts } from '../lenient.ts';
import type { LiveOwner } from '../types.ts';

export const INSTANCE_LABEL = 'app.kubernetes.io/instance';

/** What the Argo CD behind an Application is set to do. */
export interface Installation {
  namespace: string;
  /** The Application's name in tracking marks. */
  instanceName: string;
  /** `argocd-cm`, or null where Thaw may not read it. */
  config: Record<string, string> | null;
}

const configs = new WeakMap<Cluster, LRUCache<string, Pick<Installation, 'config'>>>();

export async function installationOf({ object, home }: LiveOwner): Promise<Installation> {
  const { name, namespace: own = 'argocd' } = object.metadata;
  const namespace = textAt(object, 'status', 'controllerNamespace') || own;
  const cache = configs.get(home) ?? configCache(home);
  configs.set(home, cache);
  return {
    namespace,
    instanceName: namespace === own ? name : `${own}_${name}`,
    ...(await cache.forceFetch(namespace)),
  };
}

function configCache(cluster: Cluster): LRUCache<string, Pick<Installation, 'config'>> {
  return new LRUCache({
    max: 100,
    ttl: 60_000,
    async fetchMethod(namespace) {
      const found = await cluster
        .get({ group: '', kind: 'ConfigMap', namespace, name: 'argocd-cm' })
        .catch(() => null);
      return { config: found && texts.parse(found.data) };
    },
  });
}
