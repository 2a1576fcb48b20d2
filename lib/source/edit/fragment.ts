import type { Assignment } from '#lib/base/kube/field.ts';
import type { JsonObject } from '#lib/base/kube/json.ts';
import { describeRef, type ObjectRef } from '#lib/base/kube/object.ts';
import { formatPath, setAt } from '#lib/base/kube/path.ts';
import { printYaml } from '#lib/base/yaml/print.ts';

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
