import type { Json } from '#lib/base/kube/json.ts';
import type { Path } from '#lib/base/kube/path.ts';
import { readAt } from '#lib/base/yaml/embedded.ts';
import { Unfinished } from '#lib/source/render/program.ts';
import type { Leaf } from '../leaves.ts';
import { counterpart, tryRender } from '../subject.ts';
import type { HelmField } from './field.ts';
import { plainText, textOf } from './keys.ts';
import { withValues } from './values.ts';

/** The field's text as fixed parts and the keys that fill it: `[image.repository, ':', image.tag]`. */
export type Pattern = (string | Leaf)[];

// Both survive upper, lower, quote, int and printf, and are valid as names and as ports.
const MARKER = /(zq\d+qz|(?<!\d)[3-5]\d{4}(?!\d))/i;

function markerFor({ value }: Leaf, index: number): Json {
  return typeof value === 'number' ? 31_337 + index : `zq${index}qz`;
}

/**
 * Renders with a marker in every key at once and sees which of them land in the field. A marker in a key
 * that picks a branch can hide the others; then the keys are halved, within `budget` renders.
 */
export async function patternOf(field: HelmField, keys: Leaf[], budget: number): Promise<Pattern | null> {
  const groups = keys.length > 0 ? [keys] : [];
  for (const [spent, group] of groups.entries()) {
    if (spent >= budget) break;
    const marked = await markedValue(
      field,
      group.map((key, index) => ({ path: key.path, value: markerFor(key, index) })),
    );
    const byMarker = new Map(group.map((key, index) => [textOf(markerFor(key, index)), key]));
    const pattern = [plainText(field, marked?.value), textOf(marked?.value)]
      .map((text) => text.split(MARKER).map((part) => byMarker.get(part.toLowerCase()) ?? part))
      .find((parts) => parts.some((part) => typeof part !== 'string'));
    if (pattern) return pattern.filter((part) => part !== '');
    const isUnmoved =
      marked !== null && field.value !== undefined && textOf(marked.value) === textOf(field.value);
    const half = Math.ceil(group.length / 2);
    if (!isUnmoved && group.length > 1) groups.push(group.slice(0, half), group.slice(half));
  }
  return null;
}

/** The field under other values. Null when the chart fails or drops the object. */
export async function markedValue(
  field: HelmField,
  markers: { path: Path; value?: Json }[],
): Promise<{ value: Json | undefined } | null> {
  const marked = await withValues(field.snapshot, field.source, field.values, markers);
  const objects = await tryRender(marked).catch((error: unknown) => {
    // A marker that lands in a loop's bound keeps the program busy for ever.
    if (error instanceof Unfinished) return null;
    throw error;
  });
  const other = objects && counterpart(field, objects);
  return other ? { value: readAt(other.object, field.path) } : null;
}

export function keysIn(pattern: Pattern | null): Leaf[] {
  return [...new Set(pattern?.filter((part) => typeof part !== 'string'))];
}
