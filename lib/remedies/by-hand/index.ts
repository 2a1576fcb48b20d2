import { isDeepStrictEqual } from 'node:util';
import { quote } from 'shell-quote';
import { hasCulpritUnder } from '#lib/analysis/diagnose/blocked.ts';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { describeRef, isType, type ObjectRef, typeName } from '#lib/base/kube/object.ts';
import { SELECTOR } from '#lib/base/kube/workloads.ts';
import { redactFields } from '#lib/base/redact/fields.ts';
import { setFields } from '#lib/source/edit/changes.ts';
import { comment } from '#lib/source/edit/fragment.ts';
import { putWanted, whyGitCannotRevert } from '../blocked.ts';
import { invalidAsNew, pinsForClaims, replicaPins, whyNotRecreate, workloadNotes } from '../recreation.ts';
import type { Draft, Fit, Misfit, Runbook } from '../remedy.ts';
import type { Facts } from '../types.ts';

/** Their own edits are a few fields, which need no render and can be pasted as they are. */
const NEED_NO_SOURCE = ['force', 'kapp-adopt', 'pulumi-replace'];

/** For the remedies whose own summary speaks of a hook. */
export const SUMMARIES_BY_HAND: Partial<Record<string, string>> = {
  'recreate-once': 'You delete exactly this object, and the next deploy creates it with the new value.',
  'orphan-recreate': 'You delete the workload but leave its pods and claims, and the new one adopts them.',
};

/** A remedy as a person carries it out, for an owner without hooks or a source. Null where the usual form holds. */
export function assessByHand(id: string, blocked: Diagnosis, facts: Facts): Fit | Misfit | null {
  const { byHand } = facts.moves;
  if (!byHand) return facts.unseen ? { refusal: facts.unseen.reason } : null;
  if (id === 'recreate-once') return byHand.whyNotDelete ?? recreate(blocked, facts);
  if (id === 'orphan-recreate') return byHand.whyNotDelete ?? orphan(blocked, facts);
  if (!facts.unseen || NEED_NO_SOURCE.includes(id)) return null;
  if (id === 'keep-live') return whyGitCannotRevert(blocked, facts) ?? keep(blocked, facts.unseen.named);
  return { refusal: `This remedy needs the object's manifest. ${facts.unseen.reason}` };
}

/** The fields to blame, or those that the message names where their values are unknown. */
export function culpritsOf({ fields }: Diagnosis, named: string[] = []): string[] {
  return fields.length > 0 ? fields.map(({ path }) => path) : named;
}

export function oneStep(step: Omit<Draft, 'passages' | 'gates'>, notes: string[] = []): Runbook {
  return { steps: [{ ...step, passages: [], gates: [] }], notes };
}

function kubectl(verb: string, object: ObjectRef, flags: string[]): string {
  const namespace = object.namespace ? ['--namespace', object.namespace] : [];
  const target = quote([`${typeName(object).toLowerCase()}/${object.name}`, ...namespace]);
  return `${['kubectl', verb, target, ...flags].join(' ')}\n`;
}

function deletion({ object, live }: Diagnosis, ...flags: string[]): string {
  const where = live || object.namespace ? '' : ' If it has a namespace, add --namespace.';
  return comment(`Run this just before the next deploy.${where}`) + kubectl('delete', object, flags);
}

function keep(blocked: Diagnosis, named: string[]): Fit {
  const { object, fields, reverts } = blocked;
  const name = describeRef(object);
  const culprits = culpritsOf(blocked, named).join(', ') || 'the refused fields';
  const canShow = reverts.length > 0 && isDeepStrictEqual(redactFields(blocked), fields);
  const lookUp =
    comment(`Set ${culprits} back to what this shows:`) + kubectl('get', object, ['--output=yaml']);
  return {
    reason: `Nothing is deleted, and ${name} keeps running. The change to ${culprits} is given up.`,

    runbook: () =>
      oneStep({
        title: `Restore the immutable fields of ${name}`,
        description: `Set ${culprits} of ${name} back to what the cluster has, wherever the manifest comes from.`,
        undo: 'Take the edit back. The deploy then fails again as before.',
        changes: canShow ? setFields(object, reverts) : [],
        paste: canShow ? undefined : lookUp,
      }),
  };
}

function recreate(blocked: Diagnosis, facts: Facts): Fit | Misfit {
  const obstacle = whyNotRecreate(blocked);
  if (obstacle) return obstacle;
  const name = describeRef(blocked.object);
  const gap = `${name} is gone from the moment that you delete it until the next deploy has passed.`;
  return {
    reason: 'This owner runs no hook of Thaw, so you delete the object with one command.',

    runbook: () =>
      oneStep(
        {
          title: `Recreate ${name} once`,
          description: `Delete ${name}, and the next deploy creates it with the new values.`,
          undo: 'The old object is gone. Take the change back, delete the new one and deploy again.',
          changes: putWanted(blocked, facts),
          pins: pinsForClaims(blocked),
          deletesByHand: [{ object: blocked.object }],
          paste: deletion(blocked),
        },
        [gap, ...workloadNotes(blocked)],
      ),
  };
}

function orphan(blocked: Diagnosis, facts: Facts): Fit | Misfit {
  const { object } = blocked;
  if (!isType(object, 'StatefulSet.apps') || hasCulpritUnder(blocked, ...SELECTOR))
    return { refusal: 'This is only for a StatefulSet whose selector stays as it is.' };
  const unchecked =
    'Thaw cannot see the new manifest. Check that its selector and the names of its claim templates are unchanged, or the pods and claims are not adopted, and that it asks for as many replicas as run now.';
  const name = describeRef(object);
  return (
    invalidAsNew(blocked) ?? {
      reason: `One command deletes ${name} alone. Its pods keep running, and its claims stay.`,
      runbook: () =>
        oneStep(
          {
            title: `Recreate ${name} around its pods`,
            description: `Delete ${name} without its pods. The next deploy creates it anew, and it adopts them.`,
            undo: 'Take the change back, run the same command and deploy again.',
            changes: putWanted(blocked, facts),
            pins: replicaPins(blocked),
            deletesByHand: [{ object, orphan: true }],
            paste: deletion(blocked, '--cascade=orphan'),
          },
          [...(facts.unseen ? [unchecked] : []), ...workloadNotes(blocked)],
        ),
    }
  );
}
