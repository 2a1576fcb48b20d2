import type { Field } from '#lib/base/kube/field.ts';
import { isJsonObject, type Json } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { getAt, parsePath, type Path, scalarsOf } from '#lib/base/kube/path.ts';
import { onlyWords, wordSet, wordsOf } from './changed-words.ts';
import { maskCredentials } from './text.ts';

const COMMAND = new Set<unknown>(['command', 'args']);
const NAMED_VALUES = new Set<unknown>(['env', 'httpHeaders']);

type Side = 'live' | 'desired';

/**
 * Commands, arguments and environment values may hold a credential that nothing marks as one. Of these, `field`
 * keeps only the words that the other side lacks. `raw` is the field before any masking.
 */
export function withoutNeighbours(field: Field, raw: Field, objects: Record<Side, KubeObject | null>): Field {
  const path = parsePath(field.path);
  const commandAt = path.findIndex((key) => COMMAND.has(key));
  // All of the command counts: an argument may only have moved, and the flag before it says what it is.
  const around = (side: Side): string => {
    const holder = commandAt === -1 ? undefined : getAt(objects[side], path.slice(0, commandAt));
    const command = isJsonObject(holder)
      ? freeText([holder.command ?? null, holder.args ?? null], ['args'])
      : '';
    return `${command} ${freeText(raw[side], path)}`.trim();
  };
  const shown = (side: Side, other: Side): Json => {
    const unchanged = wordSet(around(other));
    // A new variable is the change itself. A whole new command or container is too much to show.
    const isComparable = unchanged.size > 0 || path.some((key) => NAMED_VALUES.has(key));
    const own = around(side);
    const [all, kept] = [countWords(own), countWords(maskCredentials(own))];
    const shows = (word: string): boolean =>
      isComparable && !unchanged.has(word) && (kept.get(word) ?? 0) >= (all.get(word) ?? 0);
    return mapFreeText(field[side], path, (text) => onlyWords(text, shows));
  };
  return { ...field, live: shown('live', 'desired'), desired: shown('desired', 'live') };
}

function countWords(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [word] of wordsOf(text)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

function isFreeText(path: Path): boolean {
  const last = path.at(-1);
  if (COMMAND.has(typeof last === 'number' ? path.findLast((key) => typeof key === 'string') : last))
    return true;
  return last === 'value' && NAMED_VALUES.has(path.at(-3));
}

function freeText(value: Json, path: Path): string {
  return scalarsOf(value, path)
    .flatMap((leaf) => (typeof leaf.value === 'string' && isFreeText(leaf.path) ? [leaf.value] : []))
    .toArray()
    .join(' ');
}

function mapFreeText(value: Json, path: Path, map: (text: string) => string): Json {
  if (typeof value === 'string') return isFreeText(path) ? map(value) : value;
  if (Array.isArray(value)) return value.map((item, index) => mapFreeText(item, [...path, index], map));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key, mapFreeText(child ?? null, [...path, key], map)]),
  );
}
