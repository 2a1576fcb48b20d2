import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { describeRef } from '#lib/base/kube/object.ts';
import type { Move } from '#lib/owners/moves.ts';
import { arrivalGates } from '../blocked.ts';
import { cleanUpsOf } from '../clean-up.ts';
import type { Draft, Runbook } from '../remedy.ts';

type Wording = Pick<Draft, 'title' | 'description' | 'changes'> & Partial<Pick<Draft, 'undo' | 'gates'>>;

/** One step in which a hook deletes the blocked object and the sync creates it, then the hook's clean-up. */
export function recreationRunbook(blocked: Diagnosis, hook: Move, wording: Wording): Runbook {
  const { object, live } = blocked;
  const step: Draft = {
    undo: 'Before the sync, revert this pull request. After it, the old object is gone: to go back, revert the original change and use the same remedy again.',
    ...wording,
    description: `${wording.description} The hook acts only on the object with UID ${live?.metadata.uid}, so running it again does nothing.`,
    changes: [...wording.changes, ...hook.changes],
    passages: [{ object, how: 'recreate', onlyUid: live?.metadata.uid }],
    gates: [...arrivalGates(blocked), ...(wording.gates ?? [])],
  };
  return { steps: [step], cleanUps: cleanUpsOf(hook, `the one-time hook for ${describeRef(object)}`) };
}
