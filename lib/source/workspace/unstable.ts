import type { Json } from '#lib/base/kube/json.ts';
import { refOf, type ObjectRef } from '#lib/base/kube/object.ts';
import { getAt, type Path } from '#lib/base/kube/path.ts';
import type { Rendering } from '#lib/source/render/types.ts';

/** The leaves in which two renders of the same inputs differ. */
export function unstableFields(first: Rendering, second: Rendering): { object: ObjectRef; path: Path }[] {
  // By position, since a name can be random too.
  return first.objects.flatMap(({ object }, index) =>
    differingPaths(object, second.objects[index]?.object ?? object, []).map((path) => ({
      object: refOf(object),
      path,
    })),
  );
}

function differingPaths(a: Json | undefined, b: Json | undefined, path: Path): Path[] {
  if (a === b) return [];
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return [path];
  const keys = new Set(
    [a, b].flatMap((value): Path => (Array.isArray(value) ? [...value.keys()] : Object.keys(value))),
  );
  return [...keys].flatMap((key) => differingPaths(getAt(a, [key]), getAt(b, [key]), [...path, key]));
}
