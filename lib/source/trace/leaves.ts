import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type Json } from '#lib/base/kube/json.ts';
import { getAt, type Path } from '#lib/base/kube/path.ts';
import { opened, readAt } from '#lib/base/yaml/embedded.ts';

export interface Leaf {
  path: Path;
  value: Json;
}

export interface Difference {
  path: Path;
  before?: Json;
  after?: Json;
}

/** The scalars, empty maps and empty lists of a value. */
export function leavesOf(value: Json | undefined, path: Path = []): Leaf[] {
  if (value === undefined) return [];
  const children = segmentsOf(value).flatMap((segment) =>
    leavesOf(getAt(value, [segment]), [...path, segment]),
  );
  return children.length > 0 ? children : [{ path, value }];
}

/** What differs, also inside YAML held in strings. A list that did more than grow at its end counts whole. */
export function differences(
  before: Json | undefined,
  after: Json | undefined,
  path: Path = [],
): Difference[] {
  if (isDeepStrictEqual(before, after)) return [];
  const [old, now] = typeof before === typeof after ? [opened(before), opened(after)] : [before, after];
  const comparable =
    Array.isArray(old) && Array.isArray(now)
      ? old.length === now.length || isDeepStrictEqual(old, now.slice(0, old.length))
      : isJsonObject(old) && isJsonObject(now);
  if (!comparable) return [{ path, before, after }];
  const inner = [...new Set([...segmentsOf(now), ...segmentsOf(old)])].flatMap((segment) =>
    differences(getAt(old, [segment]), getAt(now, [segment]), [...path, segment]),
  );
  return inner.length > 0 || typeof after !== 'string' ? inner : [{ path, before, after }];
}

function segmentsOf(value: Json | undefined): (string | number)[] {
  return Array.isArray(value) ? [...value.keys()] : Object.keys(isJsonObject(value) ? value : {});
}

const ITEM_KEYS: Path[] = [['mountPath'], ['name'], ['metadata', 'name'], ['containerPort'], ['port']];

/** `path` of `from`, spelt for `to`: named list items are followed to where they stand there. */
export function alignPath(from: Json | undefined, to: Json | undefined, path: Path): Path {
  const [segment, ...rest] = path;
  if (segment === undefined) return [];
  const [source, list] = [opened(from), opened(to)];
  const item = getAt(source, [segment]);
  const key = ITEM_KEYS.find((candidate) => getAt(item, candidate) !== undefined);
  let aligned = segment;
  if (typeof segment === 'number' && Array.isArray(list) && key && !isDeepStrictEqual(key, rest)) {
    const isItem = (other: Json | undefined): boolean => getAt(other, key) === getAt(item, key);
    const index = isItem(list[segment]) ? segment : list.findIndex(isItem);
    aligned = index === -1 ? list.length : index;
  }
  return [aligned, ...alignPath(item, getAt(list, [aligned]), rest)];
}

/** Whether `other` has what `model` has at `path`. Null and absent are the same to Kubernetes. */
export function agreesAt(model: Json, other: Json, path: Path): boolean {
  return isDeepStrictEqual(readAt(model, path) ?? null, readAt(other, alignPath(model, other, path)) ?? null);
}
