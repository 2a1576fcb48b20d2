import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { describeRef, findObject, type KubeObject, refOf } from '#lib/base/kube/object.ts';
import { setAt } from '#lib/base/kube/path.ts';
import { claimMounts } from '#lib/base/kube/workloads.ts';
import { setFields } from '#lib/source/edit/changes.ts';
import type { Change } from '#lib/source/edit/types.ts';
import { cleanUpsOf } from '../clean-up.ts';
import { guardedHook } from '../hook/guarded.ts';
import { assessHandOver } from '../rebind-volume/hand-over.ts';
import { retainTask } from '../rebind-volume/tasks.ts';
import { keepInStep, RETAINED } from '../rebind-volume/ways.ts';
import type { Draft, Fit, Misfit } from '../remedy.ts';
import type { Facts } from '../types.ts';
import { addition, companionOf } from './object.ts';

function companionClaim({ desired }: Diagnosis, { rendered, surroundings }: Facts): KubeObject {
  return companionOf(desired, 'v2', [...rendered, ...(surroundings.claims ?? [])]);
}

export function repoint(blocked: Diagnosis, facts: Facts): Change[] {
  const value = companionClaim(blocked, facts).metadata.name;
  return facts.rendered.flatMap((user) =>
    setFields(
      refOf(user),
      claimMounts(user, blocked.object).map((path) => ({ path, value })),
    ),
  );
}

/** `probed` is the render after `repoint`. A chart that accepts an existing claim drops its own. */
export function assessClaim(blocked: Diagnosis, facts: Facts, probed: KubeObject[]): Fit | Misfit {
  const { object } = blocked;
  if (findObject(probed, object)) {
    return {
      refusal:
        'The source has no setting that takes an existing claim in place of its own. Use rebind-volume instead.',
    };
  }
  const successor = companionClaim(blocked, facts);
  const handOver = assessHandOver(blocked, successor, facts);
  if ('refusal' in handOver) return handOver;
  const { claim, volume, users, risk, riskWith, questions } = handOver;
  const name = describeRef(object);
  const stranger = users.map(refOf).find((user) => !findObject(facts.rendered, user));
  if (stranger) {
    return {
      refusal: `${describeRef(stranger)} uses ${name}, and this plan cannot point it at a new claim. Use rebind-volume instead.`,
    };
  }
  const retain = guardedHook(claim, retainTask(volume), facts);
  if ('refusal' in retain) return retain;

  const newName = successor.metadata.name;
  const volumeName = volume.metadata.name;
  return {
    reason: `The chart uses a claim that you own, ${newName}, and the data moves into it.`,
    risk,
    riskWith,
    questions,
    usesMove: 'once',
    runbook: (answers) => {
      const { hook, copies, volumeChanges, undo, gates } = handOver.choose(answers);
      // Named outright, the volume is waited for; otherwise an empty one would be provisioned meanwhile.
      const added = copies ? successor : setAt(successor, ['spec', 'volumeName'], volumeName);
      const protect: Draft = {
        title: `Add claim ${newName} and protect the volume of ${name}`,
        description: `Adds the claim ${newName} with the wanted fields. A hook sets volume ${volumeName} to Retain, so that its data outlives the old claim.`,
        undo: 'Revert this pull request. The volume stays on Retain, which loses nothing.',
        changes: [
          ...setFields(object, facts.wanted.length > 0 ? [] : blocked.reverts),
          ...keepInStep(volume, RETAINED, facts),
          addition('claim', added),
          ...retain.changes,
        ],
        passages: [{ object, how: 'update' }],
        gates: [
          {
            type: 'fields',
            object: refOf(volume),
            assignments: [{ path: ['spec', 'persistentVolumeReclaimPolicy'], value: 'Retain' }],
          },
          { type: 'fields', object: refOf(added), assignments: [] },
        ],
        waitsFor: 'gates',
      };
      const move: Draft = {
        title: `Move the data of ${name} to claim ${newName}`,
        description: `A hook stops the pods, deletes the old claim and ${copies ? 'copies its data into' : `binds volume ${volumeName} to`} ${newName}. The chart is told to use that claim.`,
        undo,
        changes: [...retain.cleanUps.flat(), ...volumeChanges, ...hook.changes, ...repoint(blocked, facts)],
        passages: [{ object, how: 'replaced' }],
        reshapes: [object],
        gates,
      };
      return { steps: [protect, move], cleanUps: cleanUpsOf(hook, `the one-time hook for ${name}`) };
    },
  };
}
