import type { Assignment } from '#lib/base/kube/field.ts';
import { isJsonObject, type Json } from '#lib/base/kube/json.ts';
import { formatPath, getAt, type Path } from '#lib/base/kube/path.ts';
import type { Change } from './changes.ts';

type ValueChange = Extract<Change, { type: 'value' }>;
type ListChange = Extract<Change, { type: 'item' | 'order' }>;

export interface Reverted<Root> {
  object: Root;
  /** Applied in order to the desired object, these give `object`. */
  assignments: Assignment[];
}

/** Puts each change back to its `live` value. */
export function revert<Root extends Json>(desired: Root, changes: readonly Change[]): Reverted<Root> {
  // One copy that is then written in place: `setAt` would copy a large map once for each of its keys.
  const object = JSON.parse(JSON.stringify(desired)) as Root;
  const ofValues = revertValues(
    object,
    changes.filter((change) => change.type === 'value'),
  );

  // Inner lists first, while the indexes that lead to them still hold.
  const ofLists = changes.filter((change) => change.type !== 'value');
  const lists = Map.groupBy(
    ofLists.toSorted((a, b) => b.list.length - a.list.length),
    ({ list }) => list,
  );
  const ofItems = [...lists].flatMap(([list, listChanges]) => {
    const items = getAt(object, list);
    return revertList(list, Array.isArray(items) ? items : [], listChanges).map((it) => assign(object, it));
  });
  return { object, assignments: [...ofValues, ...ofItems] };
}

function revertValues(object: Json, changes: ValueChange[]): Assignment[] {
  const assignments = changes.map(({ path, live }) =>
    assign(object, live === undefined ? { path } : { path, value: live }),
  );

  // A map that came with the reverted leaves goes with them: an empty one is a change too.
  const removedMaps = new Set<string>();
  for (const { path: leaf, oldDepth } of changes.filter(({ live }) => live === undefined)) {
    for (let path = leaf.slice(0, -1); path.length > oldDepth; path = path.slice(0, -1)) {
      if (!isEmptyMap(getAt(object, path))) break;
      assignments.push(assign(object, { path }));
      removedMaps.add(formatPath(path));
    }
  }
  return assignments.filter(
    ({ path }) => !path.some((_segment, depth) => removedMaps.has(formatPath(path.slice(0, depth)))),
  );
}

function revertList(list: Path, items: Json[], changes: ListChange[]): Assignment[] {
  const indexOf = ({ path }: Change): number => Number(path.at(-1));
  const ofItems = changes.filter(({ type }) => type === 'item');
  const added = new Set(ofItems.filter(({ live }) => live === undefined).map(indexOf));
  const staying = items
    .map((value, index) => ({ value, from: changes[0]?.alignment[index] ?? Infinity, index }))
    .filter(({ index }) => !added.has(index));

  const reordered = changes.some(({ type }) => type === 'order');
  const result = reordered ? staying.toSorted((a, b) => a.from - b.from || 0) : [...staying];
  for (const change of ofItems.toSorted((a, b) => indexOf(a) - indexOf(b))) {
    if (change.live === undefined) continue;
    const from = indexOf(change);
    const before = result.findIndex((item) => item.from > from && item.from !== Infinity);
    result.splice(before < 0 ? result.length : before, 0, { value: change.live, from, index: -1 });
  }

  // An assignment can remove or append an item, but not insert one.
  if (staying.some((item, index) => item !== result[index])) {
    return [{ path: list, value: result.map(({ value }) => value) }];
  }
  return [
    ...[...added].toSorted((a, b) => b - a).map((index) => ({ path: [...list, index] })),
    ...result.map(({ value }, index) => ({ path: [...list, index], value })).slice(staying.length),
  ];
}

function isEmptyMap(value: Json | undefined): boolean {
  return isJsonObject(value) && Object.keys(value).length === 0;
}

function assign(object: Json, assignment: Assignment): Assignment {
  write(object, assignment.path, structuredClone(assignment.value));
  return assignment;
}

function write(parent: Json | undefined, [segment = '', ...rest]: Path, value: Json | undefined): void {
  if (rest.length > 0) {
    if (getAt(parent, [segment]) === undefined || getAt(parent, [segment]) === null) {
      if (value === undefined) return;
      write(parent, [segment], {});
    }
    write(getAt(parent, [segment]), rest, value);
  } else if (Array.isArray(parent)) {
    parent.splice(Number(segment), 1, ...(value === undefined ? [] : [value]));
  } else if (isJsonObject(parent)) {
    if (value === undefined) delete parent[segment];
    // Plain assignment would take a key named `__proto__` for the prototype.
    else
      Object.defineProperty(parent, segment, { value, enumerable: true, writable: true, configurable: true });
  }
}
