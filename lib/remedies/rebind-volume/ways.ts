import type { JsonObject } from '#lib/base/kube/json.ts';
import { findObject, type KubeObject, refOf } from '#lib/base/kube/object.ts';
import { mapAt, textAt } from '#lib/base/kube/read.ts';
import type { Move, Refusal } from '#lib/owners/moves.ts';
import type { Gate } from '#lib/owners/step.ts';
import { setFields } from '#lib/source/edit/changes.ts';
import type { Change } from '#lib/source/edit/types.ts';
import { guardedHook } from '../hook/guarded.ts';
import type { Facts } from '../types.ts';
import { copyJob, keeperOf } from './copy.ts';
import { rebindTask } from './tasks.ts';

export interface Parties {
  claim: KubeObject;
  volume: KubeObject;
  /** The claim that gets the data. It may have the old one's name. */
  successor: KubeObject;
  users: KubeObject[];
}

/** One way to get a claim's data to its successor. */
export interface Way {
  copies: boolean;
  hook: Move;
  volumeChanges: Change[];
  undo: string;
  gates: Gate[];
}

export const RETAINED = { persistentVolumeReclaimPolicy: 'Retain' };

export function namesOtherVolume({ volume, successor }: Parties): boolean {
  return (textAt(successor, 'spec', 'volumeName') ?? volume.metadata.name) !== volume.metadata.name;
}

/** A volume that is itself in Git must change there too, or the sync would undo the hook. */
export function keepInStep(volume: KubeObject, spec: JsonObject, { rendered }: Facts): Change[] {
  if (!findObject(rendered, refOf(volume))) return [];
  const given = Object.entries(spec).filter(([, value]) => value !== undefined);
  return setFields(
    refOf(volume),
    given.map(([key, value]) => ({ path: ['spec', key], value })),
  );
}

/**
 * Where a volume's manifest names a claim, it names `holder` instead, and no UID: the UID of a claim that is gone
 * releases the volume, and its reclaim policy may then erase it.
 */
export function reserveInGit(volume: KubeObject, { rendered }: Facts, holder?: KubeObject): Change[] {
  const claimRef = mapAt(findObject(rendered, refOf(volume)), 'spec', 'claimRef');
  const wanted = { name: holder?.metadata.name ?? claimRef.name, uid: undefined, resourceVersion: undefined };
  return setFields(
    refOf(volume),
    Object.entries(wanted)
      .filter(([key, value]) => key in claimRef && claimRef[key] !== value)
      .map(([key, value]) => ({ path: ['spec', 'claimRef', key], value })),
  );
}

export function bindAgain(parties: Parties, facts: Facts): Way | Refusal {
  const { claim, volume, successor, users } = parties;
  const { storageClassName, accessModes, volumeName = volume.metadata.name } = mapAt(successor, 'spec');
  const isLeftBehind = namesOtherVolume(parties);
  const labelling = isLeftBehind ? {} : { storageClassName, accessModes };
  const spec = isLeftBehind ? {} : { ...labelling, claimRef: reservedFor(successor) };
  const hook = guardedHook(claim, rebindTask(volume, { spec }, users), facts);
  if ('refusal' in hook) return hook;
  return {
    copies: false,
    hook,
    volumeChanges: [
      ...keepInStep(volume, { ...RETAINED, ...labelling }, facts),
      ...(isLeftBehind ? [] : reserveInGit(volume, facts, successor)),
    ],
    undo: `Before the sync, revert this pull request. After it, the data is still on volume ${volume.metadata.name}.`,
    gates: [
      {
        type: 'fields',
        object: refOf(successor),
        assignments: [{ path: ['spec', 'volumeName'], value: volumeName }],
      },
      ...inUse(parties),
    ],
  };
}

export function copyOver(parties: Parties, facts: Facts): Way | Refusal {
  const { claim, volume, successor, users } = parties;
  const keeper = keeperOf(claim, volume);
  // A successor of the same name can exist only once the hook has deleted the old claim.
  const claims = successor.metadata.name === claim.metadata.name ? [keeper, successor] : [keeper];
  const created = [...claims, copyJob(keeper, successor, users[0], facts.hook)];
  const hook = guardedHook(
    claim,
    rebindTask(volume, { spec: { claimRef: reservedFor(keeper) } }, users, created),
    facts,
  );
  if ('refusal' in hook) return hook;
  return {
    copies: true,
    hook,
    volumeChanges: [...keepInStep(volume, RETAINED, facts), ...reserveInGit(volume, facts, keeper)],
    undo: `Before the sync, revert this pull request. After it, the old data is still on volume ${volume.metadata.name}, held by claim ${keeper.metadata.name}.`,
    gates: inUse(parties),
  };
}

function reservedFor({ metadata }: KubeObject): JsonObject {
  return { name: metadata.name, uid: null, resourceVersion: null };
}

function inUse({ successor, users }: Parties): Gate[] {
  return [successor, ...users].map((object) => ({ type: 'ready', object: refOf(object) }));
}
