import { isDeepStrictEqual } from 'node:util';
import { isMap, isSeq, type YAMLMap, type YAMLSeq } from 'yaml';
import { isJsonObject, type Json, type JsonObject } from '#lib/base/kube/json.ts';
import { getAt } from '#lib/base/kube/path.ts';
import type { Collection } from './layout.ts';
import { isMergePair, keyOf } from './value.ts';

/** One splice. An inserted `value` is a map of one key or a list of one item. */
export type Step = { collection: Collection; index: number } & (
  | { type: 'replace' | 'insert'; value: Json }
  | { type: 'remove' }
  /** The entry gets a new key, and its map becomes the first item of a list. */
  | { type: 'enlist'; key: string }
);

/**
 * The first splice, in the order of the text, that brings `node` nearer to `wanted`.
 * An anchor comes before its aliases, so an alias is written out only if it still differs afterwards.
 */
export function nextStep(node: unknown, current: Json | undefined, wanted: Json): Step | undefined {
  if (isMap(node) && isJsonObject(current) && isJsonObject(wanted)) return mapStep(node, current, wanted);
  if (isSeq(node) && Array.isArray(current) && Array.isArray(wanted)) return listStep(node, current, wanted);
  return undefined;
}

function entryStep(
  collection: Collection,
  index: number,
  node: unknown,
  current: Json | undefined,
  wanted: Json,
): Step {
  const replace: Step = { type: 'replace', collection, index, value: wanted };
  if (!isMap(node) && !isSeq(node)) return replace;
  const children = Object.values(wanted ?? {}) as Json[];
  // A block cannot be empty, and nested values read badly inside what was only a placeholder.
  const changesStyle = node.flow
    ? node.items.length === 0 && children.some((child) => typeof child === 'object')
    : children.length === 0;
  return (changesStyle ? undefined : nextStep(node, current, wanted)) ?? replace;
}

function mapStep(collection: YAMLMap, current: JsonObject, wanted: JsonObject): Step | undefined {
  const { items } = collection;
  const differs = (key: string): boolean => !isDeepStrictEqual(getAt(current, [key]), getAt(wanted, [key]));
  const merge = items.findLastIndex(isMergePair);
  const own = new Map(items.map((pair, index) => [keyOf(pair), index] as const).slice(merge + 1));
  const overridden = new Set(items.slice(0, merge + 1).map(keyOf));

  for (const [key, index] of own) {
    const value = getAt(wanted, [key]);
    if (value !== undefined && differs(key))
      return entryStep(collection, index, items[index]?.value, current[key], value);
  }
  const added = Object.keys(wanted).find((key) => !own.has(key) && !overridden.has(key) && differs(key));
  if (added !== undefined) {
    const first = getAt(wanted, [added, 0]);
    const [, moved] =
      [...own].find(([key]) => !(key in wanted) && isDeepStrictEqual(current[key], first)) ?? [];
    const node = items[moved ?? -1]?.value;
    if (moved !== undefined && isMap(node) && !node.anchor && !node.tag)
      return { type: 'enlist', collection, index: moved, key: added };
    return { type: 'insert', collection, index: items.length, value: { [added]: wanted[added] } };
  }
  const stale = Object.keys(current).find(differs);
  if (stale === undefined) return undefined;
  const index = own.get(stale) ?? merge;
  const [kept] = Object.keys(wanted);
  if (items.length === 1 && kept !== undefined) {
    return { type: 'insert', collection, index: 1, value: { [kept]: wanted[kept] } };
  }
  return { type: 'remove', collection, index };
}

function listStep(collection: YAMLSeq, current: Json[], wanted: Json[]): Step | undefined {
  const first = current.findIndex((item, index) => !isDeepStrictEqual(item, wanted[index]));
  const index = first === -1 ? current.length : first;
  const value = wanted[index];
  const isIn = (list: Json[], item: Json | undefined): boolean =>
    list.slice(index + 1).some((other) => isDeepStrictEqual(other, item));
  if (value === undefined || (current.length > wanted.length && isIn(current, value))) {
    return { type: 'remove', collection, index };
  }
  if (first === -1 || (wanted.length > current.length && isIn(wanted, current[index]))) {
    return { type: 'insert', collection, index, value: [value] };
  }
  return entryStep(collection, index, collection.items[index], current[index], value);
}
