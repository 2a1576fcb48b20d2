import type { Assignment } from '#lib/base/kube/field.ts';
import type { JsonObject } from '#lib/base/kube/json.ts';
import { describeRef, type ObjectRef } from '#lib/base/kube/object.ts';
import { formatPath, setAt } from '#lib/base/kube/path.ts';
import { printYaml } from '#lib/base/yaml/print.ts';
import type { Moves, StepSpec } from '../types.ts';

/** All of a step as text to paste: its edits first, since a deletion must not come before them. */
export function textOf({ changes, paste }: StepSpec, { byHand }: Moves): string {
  const spell = byHand?.spell ?? asFragment;
  const edits = changes.flatMap((change) =>
    change.type === 'set-fields' ? [spell(change.object, change.assignments)] : [],
  );
  return [...edits, ...(paste ? [paste] : [])].join('\n');
}

/** A line break in a name must not end the comment. */
export function comment(text: string, marker = '#'): string {
  return `${text.replaceAll(/^/gm, `${marker} `)}\n`;
}

export function asFragment(object: ObjectRef, assignments: Assignment[]): string {
  const isPlain = ({ path, value }: Assignment): boolean =>
    value !== undefined && path.every((segment) => typeof segment === 'string');
  const fragment = assignments
    .filter(isPlain)
    .reduce<JsonObject>((so, { path, value }) => setAt(so, path, value), {});
  const others = assignments
    .filter((assignment) => !isPlain(assignment))
    .map(({ path, value }) =>
      comment(
        value === undefined
          ? `Remove ${formatPath(path)}`
          : `Set ${formatPath(path)} to ${JSON.stringify(value)}`,
      ),
    );
  const merged = assignments.some(isPlain) ? printYaml(fragment) : '';
  return comment(`In the manifest of ${describeRef(object)}:`) + others.join('') + merged;
}
