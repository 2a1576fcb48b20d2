import type { KubeConfig } from '@kubernetes/client-node';
import type { ClusterSettings } from '#lib/base/config/sections/clusters.ts';
import { messageOf } from '#lib/base/errors/problem.ts';
import { connect } from './cluster.ts';
import { readKubeconfig, withContext } from './kubeconfig.ts';
import type { Cluster, Clusters } from './types.ts';

/** Never throws and dials nothing: what cannot be used is listed in `problems`. */
export function loadClusters(
  settings: ClusterSettings,
  env: NodeJS.Dict<string> = process.env,
  wordings: Cluster['wordings'] = [],
): Clusters {
  const all: Cluster[] = [];
  const problems: Clusters['problems'] = [];
  const clusters: Clusters = { all, problems, named: (name) => all.find((cluster) => cluster.name === name) };

  let kubeconfig: KubeConfig;
  try {
    kubeconfig = readKubeconfig(env);
  } catch (error) {
    problems.push({ name: 'kubeconfig', message: messageOf(error) });
    return clusters;
  }

  const current = kubeconfig.getCurrentContext();
  for (const entry of settings.length > 0 ? settings : [{ name: current || 'kubeconfig' }]) {
    try {
      all.push(connect(withContext(kubeconfig, entry.context ?? current), entry, wordings));
    } catch (error) {
      problems.push({ name: entry.name, message: messageOf(error) });
    }
  }
  return clusters;
}
