import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { holds } from '#lib/base/kube/holds.ts';
import { describeRef, refOf, type KubeObject } from '#lib/base/kube/object.ts';
import { getAt } from '#lib/base/kube/path.ts';
import { numberAt, textAt } from '#lib/base/kube/read.ts';
import { claimTemplateNames } from '#lib/base/kube/workloads.ts';
import type { Risk } from '../types.ts';

/** What a change to its pod template does to a workload. `live` has the replica count where Git has none. */
export function rollOutRisk(workload: KubeObject, live?: KubeObject): Partial<Risk> {
  const replicas = numberAt(workload, 'spec', 'replicas') ?? numberAt(live, 'spec', 'replicas') ?? 1;
  const stopsAll =
    workload.kind === 'StatefulSet'
      ? replicas === 1 && textAt(workload, 'spec', 'updateStrategy', 'type') !== 'OnDelete'
      : textAt(workload, 'spec', 'strategy', 'type') === 'Recreate';
  if (!stopsAll) return {};
  return {
    downtime: 'brief',
    warnings: [
      `${describeRef(refOf(workload))} stops its old pod before it starts a new one, as in any roll-out.`,
    ],
  };
}

/** What a workload that is created anew does with the pods that it adopts. */
export function adoptionRisk({ object, live, desired }: Diagnosis): Partial<Risk> {
  if (!live) return {};
  const added = claimTemplateNames(desired).filter((name) => !claimTemplateNames(live).includes(name));
  // The controller tries to add the volume to each running pod, is refused, and gets no further.
  if (added.length > 0) {
    return {
      downtime: 'brief',
      warnings: [
        `A running pod cannot take the new ${added.join(', ')} claim, so ${describeRef(object)} rolls out nothing until you delete its pods. After the sync, delete them one at a time, lowest ordinal first.`,
      ],
    };
  }
  const template = ['spec', 'template'];
  return holds(getAt(live, template), getAt(desired, template)) ? {} : rollOutRisk(desired, live);
}
