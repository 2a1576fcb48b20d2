import { describeRef } from '#lib/base/kube/object.ts';
import { ANY_UID } from '#lib/owners/hook-actions.ts';
import { setFields } from '#lib/source/edit/changes.ts';
import type { Draft, Pin } from './remedy.ts';
import type { Facts } from './types.ts';

/**
 * Takes pinned fields out of Git again. The tool would then remove them from the live objects too, so a hook first
 * has it forget them. Null where there is no such hook: Helm remembers in its release, which no hook may edit.
 */
export function unpinning(pins: readonly Pin[], { moves, render }: Facts): Draft | null {
  const aim = { objects: [], changesOthers: true, mustBeFirst: true, render: render.objects };
  if (pins.length === 0 || moves.sync.looksUp || 'refusal' in moves.runFirst('thaw', [], aim)) return null;
  const what = pins.map(({ object, field }) => `spec.${field} of ${describeRef(object)}`).join(', ');
  return {
    title: `Unpin ${what}`,
    description: `Takes ${what} out of Git again. A hook first has the tool forget that it applied the field, so the live value stays.`,
    undo: 'Revert this pull request.',
    changes: pins.flatMap(({ object, field }) => setFields(object, [{ path: ['spec', field] }])),
    tasks: pins.map(({ object, field }) => ({
      object,
      uid: ANY_UID,
      actions: [{ verb: 'disown', object, field }],
    })),
    passages: [],
    gates: [],
  };
}

export function pinNote({ object, field, value }: Pin, isTemporary: boolean): string {
  const until = isTemporary
    ? 'until the clean-up'
    : 'and leaves it there, since this tool would reset the live value if it left Git';
  const rival = field === 'replicas' ? ' Meanwhile an autoscaler competes with it.' : '';
  return `Git gives ${describeRef(object)} no spec.${field}, so the plan pins the live value, ${value}, ${until}.${rival}`;
}
