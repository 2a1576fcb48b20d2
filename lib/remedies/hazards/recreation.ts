import { hasCulpritUnder } from '#lib/analysis/diagnose/blocked.ts';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { holds } from '#lib/base/kube/holds.ts';
import { describeRef, isType, type KubeObject } from '#lib/base/kube/object.ts';
import { formatPath, getAt } from '#lib/base/kube/path.ts';
import { textAt } from '#lib/base/kube/read.ts';
import { claimTemplateNames } from '#lib/base/kube/workloads.ts';
import type { Refusal } from '#lib/owners/moves.ts';
import { setFields } from '#lib/source/edit/changes.ts';
import type { Change } from '#lib/source/edit/types.ts';
import { putWanted } from '../blocked.ts';
import type { Misfit } from '../remedy.ts';
import { riskOf } from '../risk.ts';
import type { Facts, Risk } from '../types.ts';
import { deletionRisk } from './deletion.ts';
import {
  deletesClaims,
  replicaPin,
  replicaRisk,
  unpinnedReplicaRisk,
  unseenReplicaRisk,
} from './replicas.ts';
import { isStorage } from './storage.ts';

export function invalidAsNew({ object, validAsNew }: Diagnosis): Refusal | null {
  if (validAsNew !== false) return null;
  return {
    refusal: `${describeRef(object)} is not valid as a new object either, so nothing would take the old one's place. Correct the manifest first.`,
  };
}

/** Refuses a risk that destroys data, with its reasons and what to use instead. */
function destroysData({ object }: Diagnosis, risk: Risk): Misfit {
  const instead = isStorage(object)
    ? 'rebind-volume'
    : isType(object, 'StatefulSet.apps')
      ? 'orphan-recreate, grow-volumes or keep-live'
      : 'keep-live';
  const verb = risk.dataLoss === 'certain' ? 'would destroy' : 'could lose';
  return { refusal: `This ${verb} data. ${risk.warnings.join(' ')} Use ${instead} instead.`, risk };
}

/** A StatefulSet applies its claim templates to new claims only, and finds its claims by name. */
export function claimTemplateRisk(blocked: Diagnosis): Partial<Risk> {
  const { live, desired } = blocked;
  if (!live || !hasCulpritUnder(blocked, 'spec', 'volumeClaimTemplates')) return {};
  const dropped = claimTemplateNames(live).filter((name) => !claimTemplateNames(desired).includes(name));
  if (dropped.length === 0) {
    return {
      warnings: ['Existing claims stay as they are. Only claims made from now on follow the new template.'],
    };
  }
  return {
    dataLoss: 'possible',
    warnings: [
      `The pods would start without the data in their ${dropped.join(', ')} claims, which stay behind unused.`,
    ],
  };
}

/** An update spares the values that the owner ignores, such as a generated password. A new object gets Git's. */
export function ignoredDataRisk(blocked: Diagnosis, { moves }: Facts): Partial<Risk> {
  const { object, live, desired } = blocked;
  if (!live || !isType(object, 'Secret', 'ConfigMap')) return {};
  const lost = (moves.ignores?.(desired, live) ?? []).filter(
    (path) =>
      (path[0] === 'data' || path[0] === 'binaryData') && !holds(getAt(desired, path), getAt(live, path)),
  );
  if (lost.length === 0) return {};
  return {
    dataLoss: 'possible',
    warnings: [
      `The owner ignores ${lost.map(formatPath).join(', ')} of ${describeRef(object)}, so Git may not have the live values.`,
    ],
  };
}

function holdsData(live: KubeObject | null): boolean {
  return !live || Boolean(textAt(live, 'spec', 'volumeName') ?? textAt(live, 'spec', 'claimRef', 'name'));
}

/** Judges a plain delete and create. `changes` must reach Git together with it. */
export function assessRecreation(
  blocked: Diagnosis,
  facts: Facts,
): { risk: Risk; changes: Change[] } | Misfit {
  const { object, live, desired } = blocked;
  const pins = deletesClaims(desired, 'whenScaled');
  const risk = riskOf(
    deletionRisk(blocked, facts.surroundings),
    claimTemplateRisk(blocked),
    ignoredDataRisk(blocked, facts),
    pins ? replicaRisk(blocked, facts.surroundings) : unpinnedReplicaRisk(blocked),
    unseenReplicaRisk(blocked, facts),
  );
  if (risk.dataLoss === 'certain' || (isStorage(object) && holdsData(live)))
    return destroysData(blocked, risk);
  const changes = [...putWanted(blocked, facts), ...setFields(object, pins ? replicaPin(blocked) : [])];
  return invalidAsNew(blocked) ?? { risk, changes };
}
