import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { describeRef } from '#lib/base/kube/object.ts';
import type { Cluster } from '#lib/clients/cluster/types.ts';
import { deletionRisk } from '#lib/remedies/hazards/deletion.ts';
import { claimTemplateRisk } from '#lib/remedies/hazards/recreation.ts';
import { replicaRisk } from '#lib/remedies/hazards/replicas.ts';
import { riskOf } from '#lib/remedies/risk.ts';
import { readSurroundings } from '#lib/remedies/surroundings.ts';
import type { Risk } from '#lib/remedies/types.ts';

/** What a remedy that is in place would do to the live object. */
export async function riskOfRemedy(id: string, blocked: Diagnosis, cluster: Cluster | null): Promise<Risk> {
  const name = describeRef(blocked.object);
  if (id === 'ignore-field') {
    return riskOf({
      warnings: [`The change does not reach ${name}: Git and the cluster differ from then on.`],
    });
  }
  if (id === 'rebind-volume') {
    return riskOf({
      downtime: 'extended',
      warnings: [`The pods that use ${name} are stopped while it is replaced.`],
    });
  }
  const surroundings = await readSurroundings(cluster, [blocked]);
  if (id === 'orphan-recreate' || id === 'grow-volumes') {
    const warnings = [`${name} is deleted and created anew, while its pods keep running.`];
    return riskOf({ warnings }, replicaRisk(blocked, surroundings));
  }
  const warnings = [`${name} is deleted and created anew.`];
  return riskOf({ warnings }, deletionRisk(blocked, surroundings), claimTemplateRisk(blocked));
}
