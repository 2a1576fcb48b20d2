import { culpritPaths, listCulprits } from '#lib/analysis/diagnose/blocked.ts';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { describeRef, findObject, type KubeObject, refOf } from '#lib/base/kube/object.ts';
import { textAt } from '#lib/base/kube/read.ts';
import { isLarger, requestOf, sizeAt } from '#lib/base/kube/sizes.ts';
import type { Refusal } from '#lib/owners/moves.ts';
import { invalidAsNew } from '../hazards/recreation.ts';
import { volumeOf } from '../hazards/storage.ts';
import { UNREAD } from '../hook/guarded.ts';
import { riskOf } from '../risk.ts';
import type { Answers, Facts, Question, Risk } from '../types.ts';
import { needsOtherStorage, provisions } from './classes.ts';
import { usersOf } from './users.ts';
import { bindAgain, copyOver, namesOtherVolume, type Parties, type Way } from './ways.ts';

interface HandOver extends Parties {
  risk: Risk;
  riskWith: (answers: Answers) => Risk;
  questions: Question[];
  choose(answers: Answers): Way;
}

const REBINDABLE = new Set<unknown>([
  'storageClassName',
  'accessModes',
  'resources',
  'selector',
  'volumeName',
]);
const COPY_PROMPT =
  'Copy the data to a new volume, with the pods stopped meanwhile? If not, the present volume is relabelled and bound again.';

/** Judges handing the blocked claim's data to `successor`. */
export function assessHandOver(blocked: Diagnosis, successor: KubeObject, facts: Facts): HandOver | Refusal {
  const parties = partiesOf(blocked, successor, facts);
  if ('refusal' in parties) return parties;
  const { claim, volume } = parties;
  // A volume that is too small would be passed over, and an empty one provisioned in its place.
  const canKeep =
    namesOtherVolume(parties) || !isLarger(requestOf(successor), sizeAt(volume, 'spec', 'capacity'));
  const canCopy =
    !textAt(successor, 'spec', 'volumeName') &&
    textAt(claim, 'spec', 'volumeMode') !== 'Block' &&
    provisions(successor, facts);
  if (!canKeep && !canCopy) {
    return {
      refusal: `Volume ${volume.metadata.name} is smaller than the claim now asks for. Change the size in a commit of its own.`,
    };
  }
  const kept = bindAgain(parties, facts);
  if ('refusal' in kept) return kept;
  const copied = copyOver(parties, facts);
  if ('refusal' in copied) return copied;

  const copies = canCopy && (!canKeep || needsOtherStorage(claim, successor, facts));
  const strangers = parties.users.filter((user) => !findObject(facts.rendered, refOf(user)));
  // Whether data is at risk decides which questions are asked, so no answer may change it.
  const mayChoose = canKeep && canCopy && strangers.length === 0;
  const riskWith = ({ copyData = copies }: Answers): Risk =>
    riskOf(
      riskOfHandOver(blocked, parties, copyData === true),
      ...(copies ? strangers.map(earlyStartRisk) : []),
    );
  return {
    ...parties,
    risk: riskWith({}),
    riskWith,
    questions: mayChoose ? [{ id: 'copyData', prompt: COPY_PROMPT, type: 'boolean', default: copies }] : [],
    choose: ({ copyData = copies }) => (copyData === true ? copied : kept),
  };
}

function partiesOf(blocked: Diagnosis, successor: KubeObject, { surroundings }: Facts): Parties | Refusal {
  const { object, live: claim } = blocked;
  const name = describeRef(object);
  if (!claim) return UNREAD;
  if (!culpritPaths(blocked).every((path) => REBINDABLE.has(path[1]))) {
    return {
      refusal:
        "A volume's mode and data source are fixed when it is made. Use keep-live, or add a new claim.",
    };
  }
  if (!textAt(claim, 'spec', 'volumeName'))
    return { refusal: `${name} has no volume yet. Use recreate-once instead.` };
  const volume = volumeOf(claim, surroundings);
  if (!volume)
    return { refusal: `Thaw cannot read the volume of ${name}. Allow it to get persistentvolumes.` };
  const users = invalidAsNew(blocked) ?? usersOf(claim, surroundings);
  return 'refusal' in users ? users : { claim, volume, successor, users };
}

function riskOfHandOver(blocked: Diagnosis, parties: Parties, copies: boolean): Risk {
  const volume = parties.volume.metadata.name;
  const warnings = [
    ...parties.users.map((user) => `${describeRef(refOf(user))} is scaled to zero while the hook runs.`),
    `Volume ${volume} is set to Retain and stays so. Delete it yourself when it is no longer needed.`,
  ];
  const common: Partial<Risk> = {
    downtime: copies ? 'extended' : 'brief',
    deletes: [blocked.object],
    warnings,
  };
  if (namesOtherVolume(parties)) {
    return riskOf(common, {
      dataLoss: 'possible',
      warnings: [`The claim now names another volume, so the pods start without the data on ${volume}.`],
    });
  }
  const relabelled = `Without a copy, the storage stays what it is, whatever ${listCulprits(blocked)} says. Check that it suits.`;
  return riskOf(common, { warnings: copies ? [] : [relabelled] });
}

/** Only this owner waits for the hook. Another one, or an operator, puts the replica count back. */
function earlyStartRisk(user: KubeObject): Partial<Risk> {
  return {
    dataLoss: 'possible',
    warnings: [
      `This owner does not deploy ${describeRef(refOf(user))}. Pause whatever does, or it may start the pods on a half-copied volume.`,
    ],
  };
}
