import { listCulprits } from '#lib/analysis/diagnose/blocked.ts';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { describeRef } from '#lib/base/kube/object.ts';
import type { Change } from '#lib/source/edit/types.ts';
import { arrivalGates } from '../blocked.ts';
import { cleanUpsOf } from '../clean-up.ts';
import { isDeletedWithClaims } from '../hazards/deletion.ts';
import { assessRecreation } from '../hazards/recreation.ts';
import { isStorage } from '../hazards/storage.ts';
import type { Remedy } from '../remedy.ts';
import { riskOf } from '../risk.ts';

export const force: Remedy = {
  id: 'force',
  title: 'Force this object',
  summary: 'Let the deployment tool delete and recreate this one object, then remove the flag.',

  assess(blocked, facts) {
    const recreation = assessRecreation(blocked, facts);
    if ('refusal' in recreation) return recreation;
    const { object } = blocked;
    const name = describeRef(object);
    if (willHoldData(blocked)) {
      return {
        refusal: `The flag would still be armed when deleting ${name} destroys data, and it checks nothing. Use recreate-once instead.`,
        risk: riskOf(recreation.risk, { dataLoss: 'possible' }),
      };
    }
    const move = facts.moves.force(blocked);
    if ('refusal' in move) return { ...move, risk: recreation.risk };
    const staysArmed = `The force flag stays armed until the clean-up is merged: any later edit of ${name} that the API server refuses, even a typo, deletes it again.`;
    return {
      reason: `One flag, and no extra objects. ${name} is deleted and created anew.`,
      risk: riskOf(recreation.risk, { warnings: [staysArmed, ...move.warnings] }),
      usesMove: 'once',
      runbook: () => ({
        steps: [
          {
            title: `Force the recreation of ${name}`,
            description: `Marks ${name} so that the next sync deletes it and creates it with the new ${listCulprits(blocked)}. ${staysArmed}`,
            undo: 'Before the sync, revert this pull request. After it, the old object is gone: revert the original change while the flag is still set.',
            changes: [...recreation.changes, ...move.changes.map(alone)],
            passages: [{ object, how: 'recreate' }],
            gates: arrivalGates(blocked),
          },
        ],
        cleanUps: cleanUpsOf(move, `the force flag of ${name}`),
      }),
    };
  },
};

/** Deleting it is harmless today, but not once it is bound, or has its new retention policy. */
function willHoldData({ object, desired }: Diagnosis): boolean {
  return isStorage(object) || isDeletedWithClaims(desired);
}

/** A key such as `commonAnnotations` would arm the flag on every object of a chart, its claims included. */
function alone(change: Change): Change {
  return change.type === 'set-fields' ? { ...change, alone: true } : change;
}
