import { listCulprits } from '#lib/analysis/diagnose/blocked.ts';
import { describeRef, isType } from '#lib/base/kube/object.ts';
import { CONTROLLERS, podLabels, selects, strayPods } from '#lib/base/kube/workloads.ts';
import { claimTemplateRisk } from '../hazards/recreation.ts';
import { assessOrphaning } from '../hook/orphaning.ts';
import { recreationRunbook } from '../hook/recreation.ts';
import type { Remedy } from '../remedy.ts';
import { riskOf } from '../risk.ts';

export const orphanRecreate: Remedy = {
  id: 'orphan-recreate',
  title: 'Recreate around the running pods',
  summary:
    'A one-time hook deletes the workload but leaves its pods and claims, and the new one adopts them.',

  assess(blocked, facts) {
    const { object, live, desired } = blocked;
    if (!isType(object, ...CONTROLLERS)) {
      return { refusal: 'Only a StatefulSet, Deployment, DaemonSet or ReplicaSet can adopt running pods.' };
    }
    if (
      live &&
      (!selects(desired, podLabels(live)) || strayPods(live, desired, facts.surroundings.pods).length > 0)
    ) {
      return {
        refusal:
          'The new selector does not match the running pods, so nothing would adopt them and they would run forever. Use relabel instead.',
      };
    }
    const orphaning = assessOrphaning(blocked, facts);
    if ('refusal' in orphaning) return orphaning;
    const name = describeRef(object);
    return {
      reason: `The pods keep running and the claims stay while ${name} is replaced.`,
      risk: riskOf(orphaning.risk, claimTemplateRisk(blocked)),
      usesMove: 'once',
      runbook: () =>
        recreationRunbook(blocked, orphaning.hook, {
          title: `Recreate ${name} around its running pods`,
          description: `A hook deletes ${name} and leaves its pods and claims. The sync creates it with the new ${listCulprits(blocked)}, and it adopts them.`,
          changes: orphaning.changes,
        }),
    };
  },
};
