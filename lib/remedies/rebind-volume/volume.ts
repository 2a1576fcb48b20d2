import { culpritPaths, listCulprits } from '#lib/analysis/diagnose/blocked.ts';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { describeRef, findObject, refOf } from '#lib/base/kube/object.ts';
import { textAt } from '#lib/base/kube/read.ts';
import { setFields } from '#lib/source/edit/changes.ts';
import { putWanted } from '../blocked.ts';
import { invalidAsNew } from '../hazards/recreation.ts';
import { claimOfVolume } from '../hazards/storage.ts';
import { guardedHook, UNREAD } from '../hook/guarded.ts';
import { recreationRunbook } from '../hook/recreation.ts';
import type { Fit, Misfit } from '../remedy.ts';
import { riskOf } from '../risk.ts';
import type { Facts } from '../types.ts';
import { replaceVolumeTask } from './tasks.ts';
import { usersOf } from './users.ts';
import { reserveInGit } from './ways.ts';

/** The fields of a volume's source that say how to reach its data. Any other may say where it is. */
const ACCESS = /^readOnly$|secretRef$|^secret(?:File|Name|Namespace)$/i;

/** A PersistentVolume's object is replaced, with its claim, while the storage behind it stays. */
export function assessVolume(blocked: Diagnosis, facts: Facts): Fit | Misfit {
  const { object, live } = blocked;
  if (!live) return UNREAD;
  const holder = claimOfVolume(live);
  if (holder && !facts.surroundings.claims) {
    return {
      refusal: `Thaw cannot read ${describeRef(holder)}. Allow it to list persistentvolumeclaims there.`,
    };
  }
  // A released volume goes on naming its claim, and a newer claim of that name has other data.
  const bound = facts.surroundings.claims?.filter((one) => textAt(one, 'spec', 'volumeName') === object.name);
  const claim = holder ? findObject(bound ?? [], holder) : undefined;
  if (claim && !findObject(facts.rendered, refOf(claim))) {
    return {
      refusal: `${describeRef(refOf(claim))} holds the volume and is not deployed by this owner, so nothing would bring it back.`,
    };
  }
  const users = invalidAsNew(blocked) ?? (claim ? usersOf(claim, facts.surroundings) : []);
  if ('refusal' in users) return users;
  const hook = guardedHook(live, replaceVolumeTask(live, claim, users), facts);
  if ('refusal' in hook) return hook;

  const name = describeRef(object);
  const claims = claim ? [refOf(claim)] : [];
  const paths = culpritPaths(blocked);
  const stays = paths.length > 0 && paths.every((path) => path.some((key) => ACCESS.test(String(key))));
  const elsewhere = `${name} may point at other storage. Nothing is copied or erased: the pods see whatever is there.`;
  return {
    reason: 'The storage is kept. Only the objects that describe it are replaced.',
    risk: riskOf(
      { downtime: 'brief', deletes: [object, ...claims], warnings: hook.warnings },
      stays ? {} : { dataLoss: 'possible', warnings: [elsewhere] },
    ),
    usesMove: 'once',
    runbook: () =>
      recreationRunbook(blocked, hook, {
        title: `Replace ${name} and bind it again`,
        description: `A hook sets ${name} to Retain, stops its pods, and deletes it and its claim. The sync creates both again, with the new ${listCulprits(blocked)}.`,
        changes: [
          ...putWanted(blocked, facts),
          ...reserveInGit(live, facts),
          ...claims.flatMap((ref) => setFields(ref, [{ path: ['spec', 'volumeName'], value: object.name }])),
        ],
        gates: [...claims, ...users.map(refOf)].map((ready) => ({ type: 'ready', object: ready })),
      }),
  };
}
