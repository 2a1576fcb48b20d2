import { isDeepStrictEqual } from 'node:util';
import type { Field } from '#lib/base/kube/field.ts';
import { isJsonObject, type Json, type JsonObject } from '#lib/base/kube/json.ts';
import { LAST_APPLIED } from '#lib/base/kube/last-applied.ts';
import { formatPath, getAt, type Path } from '#lib/base/kube/path.ts';
import { parseQuantity } from '#lib/base/kube/quantity.ts';
import type { Schema } from '#lib/clients/cluster/types.ts';
import { align } from './align.ts';

/** Undefined is an absent value. */
interface Sides {
  live: Json | undefined;
  desired: Json | undefined;
  /** What the applier sent last time. */
  applied: Json | undefined;
}

/** For each item of a desired list, its index in the live one. */
export type Alignment = readonly (number | undefined)[];

/** One difference that can be put back on its own. List indexes are the desired list's, but for a removed item. */
export type Change = Sides & { path: Path } & (
    | {
        type: 'value';
        /** How many leading segments of `path` were applied before and are live. */ oldDepth: number;
      }
    | { type: 'item' | 'order'; list: Path; alignment: Alignment }
  );

const NOT_APPLIED = new Set(
  [
    ['status'],
    ['metadata', 'managedFields'],
    ['metadata', 'creationTimestamp'],
    ['metadata', 'generation'],
    ['metadata', 'resourceVersion'],
    ['metadata', 'annotations', LAST_APPLIED],
  ].map(formatPath),
);

export function fieldOf({ path, live = null, desired = null }: Change): Field {
  return { path: formatPath(path), live, desired };
}

/** Putting this back restores what Git had, without the defaults that the live object has gained. */
export function asLastApplied(change: Change): Change {
  const { type, live, applied } = change;
  if (type === 'order' || live === undefined) return change;
  // The live value wins over a scalar that was applied and has drifted since.
  return applied === undefined || typeof applied === 'object' ? { ...change, live: applied } : change;
}

export function onlyReorders({ type, live, desired }: Change): boolean {
  const sorted = (items: Json[]): string[] => items.map((item) => JSON.stringify(item)).toSorted();
  if (type === 'order') return true;
  return Array.isArray(live) && Array.isArray(desired) && isDeepStrictEqual(sorted(live), sorted(desired));
}

/** The leaves that an apply would change. What the applier never sent, such as a default, is not removed. */
export function listChanges(sides: Sides, schema: Schema): Change[] {
  return compare(sides, [], 0, schema);
}

function compare(sides: Sides, path: Path, oldDepth: number, schema: Schema): Change[] {
  const { live, desired, applied } = sides;
  if (path.length <= 3 && NOT_APPLIED.has(formatPath(path))) return [];
  if (desired === undefined && applied === undefined) return [];
  if (same(live ?? null, desired ?? null, schema)) return [];

  const depth = live === undefined || applied === undefined ? oldDepth : path.length;
  const keys = keysOf(live, desired);
  if (keys.length > 0) {
    // An explicit null removes all that is below it, whoever wrote it.
    const sent = desired === null ? live : applied;
    return keys.flatMap((key) => {
      const below = { live: getAt(live, [key]), desired: getAt(desired, [key]), applied: getAt(sent, [key]) };
      return compare(below, [...path, key], depth, schema.at(key));
    });
  }
  if (isListOfMaps(live) && isListOfMaps(desired)) return compareItems(live, desired, applied, path, schema);
  return [{ type: 'value', path, oldDepth: depth, ...sides }];
}

function same(live: Json, desired: Json, schema: Schema): boolean {
  const amount = schema.quantity ? parseQuantity(live) : null;
  return amount === null ? isDeepStrictEqual(live, desired) : amount === parseQuantity(desired);
}

/** None unless each side is a map or absent. */
function keysOf(live: Json | undefined, desired: Json | undefined): string[] {
  const maps = [desired ?? {}, live ?? {}];
  return maps.every(isJsonObject) ? [...new Set(maps.flatMap((map) => Object.keys(map)))] : [];
}

function isListOfMaps(value: Json | undefined): value is JsonObject[] {
  return Array.isArray(value) && value.length > 0 && value.every(isJsonObject);
}

function compareItems(
  live: JsonObject[],
  desired: JsonObject[],
  applied: Json | undefined,
  list: Path,
  schema: Schema,
): Change[] {
  const sent = Array.isArray(applied) ? applied : [];
  const sentAt = pairLeftovers(align(live, sent, schema.listKeys), () => schema.listKeys.length === 0);
  const appliedItem = (index: number): Json | undefined => sent[sentAt[index] ?? -1];
  const replaceable = (index: number): boolean => index < live.length && appliedItem(index) !== undefined;
  const alignment = pairLeftovers(align(desired, live, schema.listKeys), replaceable);
  const item = (index: number, sides: Sides): Change => ({
    type: 'item',
    path: [...list, index],
    list,
    alignment,
    ...sides,
  });

  const changes = desired.flatMap((value, index) => {
    const from = alignment[index];
    if (from === undefined) return [item(index, { live: undefined, desired: value, applied: undefined })];
    const sides = { live: live[from], desired: value, applied: appliedItem(from) };
    return compare(sides, [...list, index], list.length + 1, schema.at(index));
  });

  const staying = new Set(alignment);
  for (const [index, value] of live.entries()) {
    if (staying.has(index) || appliedItem(index) === undefined) continue;
    changes.push(item(index, { live: value, desired: undefined, applied: appliedItem(index) }));
  }

  const order = alignment.filter((index) => index !== undefined);
  if (order.some((index, position) => index < (order[position - 1] ?? -1))) {
    changes.push({ type: 'order', path: list, list, alignment, live, desired, applied });
  }
  return changes;
}

/** Unmatched items in the same place are one item that was edited: a renamed variable, another port. */
function pairLeftovers(matches: Alignment, eligible: (index: number) => boolean): Alignment {
  const taken = new Set(matches);
  return matches.map((match, index) => match ?? (!taken.has(index) && eligible(index) ? index : undefined));
}
