import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { Problem } from '#lib/base/errors/problem.ts';
import { freeName } from '#lib/base/kube/names.ts';
import { describeRef, findObject, isType, type KubeObject, refOf } from '#lib/base/kube/object.ts';
import type { Path } from '#lib/base/kube/path.ts';
import { textAt } from '#lib/base/kube/read.ts';
import { podsOf } from '#lib/base/kube/workloads.ts';
import { setFields } from '#lib/source/edit/changes.ts';
import { putWanted } from '../blocked.ts';
import { deletionRisk } from '../hazards/deletion.ts';
import { ignoredDataRisk, invalidAsNew } from '../hazards/recreation.ts';
import { rollOutRisk } from '../hazards/roll-out.ts';
import type { Draft, Remedy, Runbook } from '../remedy.ts';
import { riskOf } from '../risk.ts';
import type { Facts, Question, Risk } from '../types.ts';
import { canBeRenamed, isUsedByName, referencesTo } from './references.ts';

const NAME_FORMAT: Question['format'] = {
  pattern: String.raw`^[a-z\d]([a-z\d.-]{0,61}[a-z\d])?$`,
  description: 'at most 63 lower-case letters, digits, dots and hyphens, with a letter or digit at each end',
};

export const rename: Remedy = {
  id: 'rename',
  title: 'Give it a new name',
  summary: 'Create the object under a new name, point its users at that, and let the old one be pruned.',

  assess(blocked, facts) {
    const { object } = blocked;
    if (!canBeRenamed(object))
      return { refusal: 'This is only for a Job, ConfigMap, Secret, binding or class.' };
    const name = describeRef(object);
    const [stuck] = usersThatCannotFollow(blocked, facts);
    if (stuck) {
      return {
        refusal: `${describeRef(refOf(stuck))} uses ${name}, and this plan cannot point it at a new name. Use recreate-once or force instead.`,
      };
    }
    const prunes = facts.moves.prunes(blocked);
    const stays = { warnings: [`The owner does not prune ${name}, so it stays until someone deletes it.`] };
    const goes = { ...deletionRisk(blocked, facts.surroundings), downtime: 'none' } as const;
    const risk = riskOf(
      ...(prunes ? [goes, unseenUsersRisk(blocked, facts)] : [stays]),
      ignoredDataRisk(blocked, facts),
      ...usersInGit(blocked, facts).map((user) =>
        rollOutRisk(user, findObject(facts.surroundings.workloads ?? [], refOf(user))),
      ),
    );
    if (risk.dataLoss === 'certain')
      return {
        refusal: `Pruning the old object would destroy data. ${risk.warnings.join(' ')} Use keep-live instead.`,
        risk,
      };
    const taken = facts.rendered
      .filter(({ kind }) => kind === object.kind)
      .map(({ metadata }) => metadata.name);
    const [, stem = object.name, version = '1'] = /^(.+)-v(\d{1,6})$/.exec(object.name) ?? [];
    const suggestion = freeName(stem.replaceAll(/[^a-z\d.-]+/g, '-'), `v${Number(version) + 1}`, taken);
    return (
      invalidAsNew(blocked) ?? {
        reason: 'One pull request, with no hook or flag to remove afterwards.',
        risk,
        questions: [
          {
            id: 'name',
            prompt: `What is the new name of ${name}?`,
            type: 'text',
            default: suggestion,
            format: NAME_FORMAT,
          },
        ],
        runbook: (answers) => {
          const newName = String(answers.name);
          if (taken.includes(newName)) {
            throw new Problem(
              'invalid',
              `The owner already has a ${object.kind} named ${newName}. Choose another name.`,
            );
          }
          return runbook(blocked, facts, newName);
        },
      }
    );
  },
};

function runbook(blocked: Diagnosis, facts: Facts, newName: string): Runbook {
  const { object } = blocked;
  const users = usersInGit(blocked, facts);
  const repointed =
    users.length > 0 ? `, and points ${users.map((user) => describeRef(refOf(user))).join(', ')} at it` : '';
  const step: Draft = {
    title: `Rename ${describeRef(object)} to ${newName}`,
    description: `Creates the changed ${object.kind} as ${newName}${repointed}. The old one leaves Git.`,
    undo: 'Revert this pull request. Once the old object is pruned, that creates it anew with the changed fields.',
    changes: [
      ...putWanted(blocked, facts),
      { type: 'rename', object, name: newName },
      ...users.flatMap((user) =>
        setFields(
          refOf(user),
          referencesTo(object, user).map((path) => ({ path, value: newName })),
        ),
      ),
    ],
    passages: [{ object, how: 'replaced' }],
    gates: [{ ...object, name: newName }, ...users.map(refOf)].map((ready) => ({
      type: 'ready',
      object: ready,
    })),
    waitsFor: facts.moves.prunes(blocked) ? 'health' : 'gates',
  };
  return { steps: [step], cleanUps: [] };
}

function usersInGit({ object }: Diagnosis, { rendered }: Facts): KubeObject[] {
  return rendered.filter((user) => referencesTo(object, user).length > 0);
}

function unseenUsersRisk({ object }: Diagnosis, { surroundings }: Facts): Partial<Risk> {
  const { workloads, claims, referrers } = surroundings;
  if (!isUsedByName(object) || (workloads && claims && referrers)) return {};
  return {
    warnings: [
      `Thaw may not list all that could use ${describeRef(object)}. Check that nothing outside this owner does.`,
    ],
  };
}

/** Users whose reference is itself immutable or whose update is refused, and live ones of other owners. */
function usersThatCannotFollow({ object }: Diagnosis, facts: Facts): KubeObject[] {
  const { rendered, surroundings, blocked, alsoBlocked } = facts;
  const uses = (user: KubeObject): boolean => referencesTo(object, user).length > 0;
  const { workloads, claims, pods, referrers } = surroundings;
  const managedPods = new Set((workloads ?? []).flatMap((workload) => podsOf(workload, pods)));
  const running = (pods ?? []).filter(
    (pod) => !managedPods.has(pod) && textAt(pod, 'status', 'phase') === 'Running',
  );
  return [
    ...rendered.filter((user) => referencesTo(object, user).some((path) => isFixed(user, path))),
    ...[blocked, ...alsoBlocked].flatMap(({ live, desired }) => (live && uses(live) ? [desired] : [])),
    ...[...(workloads ?? []), ...(claims ?? []), ...(referrers ?? []), ...running].filter(
      (user) => uses(user) && !findObject(rendered, refOf(user)),
    ),
  ];
}

function isFixed(user: KubeObject, path: Path): boolean {
  return (
    isType(refOf(user), 'Job.batch', 'Pod', 'PersistentVolumeClaim') || path[1] === 'volumeClaimTemplates'
  );
}
