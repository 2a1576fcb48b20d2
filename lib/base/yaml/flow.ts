import { isNode } from 'yaml';
import { isJsonObject, type Json } from '#lib/base/kube/json.ts';
import { removeLines } from './block.ts';
import {
  entryEnd,
  entryStart,
  leadEnd,
  lineEnd,
  nodeAt,
  splice,
  startsLine,
  type Collection,
} from './layout.ts';
import { flowText, marginAt, spelledLike, type Style } from './style.ts';

const REST_OF_LINE = /^[ \t]*(,?)[ \t]*(#.*)?$/;

/** `entry` is a map of one key or a list of one item. */
export function insertFlowEntry(
  text: string,
  collection: Collection,
  index: number,
  entry: Json,
  style: Style,
): string {
  const [open = 0, close = 0] = collection.range ?? [];
  if (collection.items.length === 0)
    return splice(text, open, close, flowText(entry, marginAt(text, open), style));

  const neighbour = entryStart(collection, Math.max(0, index - 1));
  const margin = startsLine(text, neighbour) ? marginAt(text, neighbour) : null;
  const gap = margin === null ? ' ' : style.newline + margin;
  const [key, value] = Object.entries(entry ?? {})[0] ?? [];
  const label = isJsonObject(entry) ? `${flowText(key ?? '', null, style)}: ` : '';
  const printed = label + flowText((value as Json | undefined) ?? null, margin, style);
  if (index === 0) return splice(text, neighbour, neighbour, `${printed},${gap}`);

  const end = entryEnd(text, collection, index - 1);
  const stop = lineEnd(text, end);
  const [rest, comma] = REST_OF_LINE.exec(text.slice(end, stop)) ?? [];
  if (margin === null || rest === undefined) return splice(text, end, end, `,${gap}${printed}`);
  return splice(text, end, stop, comma ? `${rest}${gap}${printed},` : `,${rest}${gap}${printed}`);
}

export function removeFlowEntry(text: string, collection: Collection, index: number): string {
  const [open = 0, close = 0] = collection.range ?? [];
  if (collection.items.length === 1) return splice(text, open + 1, close - 1);

  const start = entryStart(collection, index);
  const end = entryEnd(text, collection, index);
  const [rest, comma] = REST_OF_LINE.exec(text.slice(end, lineEnd(text, end))) ?? [];
  const ownsLines = startsLine(text, start) && rest !== undefined;
  if (ownsLines && comma) return removeLines(text, start, end);
  if (index < collection.items.length - 1) return splice(text, start, entryStart(collection, index + 1));
  const previous = entryEnd(text, collection, index - 1);
  if (!ownsLines) return splice(text, previous, end);
  const separator = text.indexOf(',', previous);
  return splice(removeLines(text, start, end), separator, separator + 1);
}

export function replaceFlowValue(
  text: string,
  collection: Collection,
  index: number,
  value: Json,
  style: Style,
): string {
  const node = nodeAt(collection, index);
  const start = entryStart(collection, index);
  const end = entryEnd(text, collection, index);
  const margin = startsLine(text, start) ? marginAt(text, start) : null;
  const printed = spelledLike(node, value) ?? flowText(value, margin, style);
  if (isNode(node) && node.range && node.range[1] > node.range[0])
    return splice(text, node.range[0], end, printed);
  const lead = leadEnd(collection, index);
  return splice(text, lead, end, `${text[lead - 1] === ':' ? '' : ':'} ${printed}`);
}
