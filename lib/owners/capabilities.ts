import semver from 'semver';
import { messageOf } from '#lib/base/errors/problem.ts';
import { apiVersionOf } from '#lib/clients/cluster/discovery.ts';
import type { Cluster } from '#lib/clients/cluster/types.ts';

export interface Capabilities {
  kubeVersion: string | null;
  apiVersions: string[];
}

const known = new WeakMap<Cluster, { at: number; capabilities: Capabilities }>();
const FRESH_MS = 60_000;

/** What charts see as `.Capabilities`. What the source sets wins over the destination's own. */
export async function capabilitiesFor(
  set: { kubeVersion: string; apiVersions: string[] },
  destination: Cluster | null,
  notes: string[],
): Promise<Capabilities> {
  let served: Capabilities = { kubeVersion: null, apiVersions: [] };
  try {
    if (destination) served = await askCluster(destination);
    else
      notes.push(
        "Thaw was not given the destination cluster, so charts see Helm's default version and APIs.",
      );
  } catch (error) {
    notes.push(
      `The destination cannot be asked, so charts see Helm's default version and APIs: ${messageOf(error)}`,
    );
  }
  return {
    kubeVersion: semver.coerce(set.kubeVersion)?.version ?? served.kubeVersion,
    apiVersions: set.apiVersions.length > 0 ? set.apiVersions : served.apiVersions,
  };
}

async function askCluster(cluster: Cluster): Promise<Capabilities> {
  const last = known.get(cluster);
  if (last && Date.now() - last.at < FRESH_MS) return last.capabilities;
  const [version, resources] = await Promise.all([cluster.version(), cluster.resources()]);
  const apiVersions = resources.flatMap((api) => [apiVersionOf(api), `${apiVersionOf(api)}/${api.kind}`]);
  const capabilities = {
    kubeVersion: semver.coerce(version)?.version ?? null,
    apiVersions: [...new Set(apiVersions)].sort(),
  };
  known.set(cluster, { at: Date.now(), capabilities });
  return capabilities;
}
