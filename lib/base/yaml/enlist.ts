import type { Pair, Scalar, YAMLMap } from 'yaml';
import { columnOf, entryEnd, entryStart, splice, type Collection } from './layout.ts';
import { flowText, type Style } from './style.ts';

/** Renames an entry and makes its map the one item of a list, so that the map's own text stays. */
export function enlistEntry(
  text: string,
  collection: Collection,
  index: number,
  key: string,
  style: Style,
): string {
  const pair = collection.items[index] as Pair<Scalar, YAMLMap> & { value: YAMLMap };
  const [keyStart = 0, keyEnd = 0] = pair.key.range ?? [];
  const map = pair.value;
  const start = map.flow ? (map.range?.[0] ?? 0) : entryStart(map, 0);
  const end = entryEnd(text, collection, index);
  const body = text.slice(start, end);
  // The dash goes into the map's indentation, where that has room for it.
  const hasRoom = columnOf(text, start) - columnOf(text, keyStart) >= 2;
  const listed = map.flow
    ? splice(text, start, end, `[${body}]`)
    : hasRoom
      ? splice(text, start - 2, start, '- ')
      : splice(text, start - 1, end, `- ${body.replaceAll(/\n(?=.)/g, '\n ')}`);
  return splice(listed, keyStart, keyEnd, flowText(key, null, style));
}
