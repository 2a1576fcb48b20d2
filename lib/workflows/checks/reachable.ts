import { Problem } from '#lib/base/errors/problem.ts';
import type { Cluster, Clusters } from '#lib/clients/cluster/types.ts';

/** The first cluster, once it has answered. Asking once spares every object a timeout of its own. */
export async function reachableCluster({ all: [cluster], problems }: Clusters): Promise<Cluster | Problem> {
  if (!cluster) return new Problem('unavailable', problems.map(({ message }) => message).join(' '));
  try {
    await cluster.version();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (error.kind !== 'forbidden') return error;
  }
  return cluster;
}
