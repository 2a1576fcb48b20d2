import { isCollection, isMap, isNode, isScalar, type Scalar } from 'yaml';
import type { Json } from '#lib/base/kube/json.ts';
import {
  columnOf,
  entryEnd,
  entryStart,
  leadEnd,
  lineEnd,
  lineStart,
  nextLine,
  nodeAt,
  splice,
  startsLine,
  type Collection,
} from './layout.ts';
import { blockText, flowText, indented, spelledLike, type Style } from './style.ts';

/** `entry` is a map of one key or a list of one item. */
export function insertBlockEntry(
  text: string,
  collection: Collection,
  index: number,
  entry: Json,
  style: Style,
): string {
  const first = entryStart(collection, 0);
  const column = columnOf(text, first);
  const printed = blockText(entry, column, style);
  const lineBreak = style.newline + ' '.repeat(column);
  if (index === 0) return splice(text, first, first, printed + lineBreak);
  const end = lineEnd(text, entryEnd(text, collection, index - 1));
  return splice(text, end, end, lineBreak + printed);
}

export function removeBlockEntry(text: string, collection: Collection, index: number): string {
  const start = entryStart(collection, index);
  const end = entryEnd(text, collection, index);
  if (startsLine(text, start)) return removeLines(text, start, end);
  // It shares its line with a dash, which the next entry moves up to.
  const rest = nextLine(text, end);
  return splice(text, start, rest + text.slice(rest).search(/\S/));
}

export function removeLines(text: string, start: number, end: number): string {
  const from = lineStart(text, start);
  const unterminated = !text.includes('\n', end) && text[from - 1] === '\n';
  return splice(text, unterminated ? lineEnd(text, from - 1) : from, nextLine(text, end));
}

export function replaceBlockValue(
  text: string,
  collection: Collection,
  index: number,
  value: Json,
  style: Style,
): string {
  const node = nodeAt(collection, index);
  const end = entryEnd(text, collection, index);
  const start = isNode(node) && node.range && node.range[1] > node.range[0] ? node.range[0] : end;
  const isBlockScalar = isScalar(node) && node.type?.startsWith('BLOCK') === true;
  if (isBlockScalar && style.blockScalars && typeof value === 'string') {
    const refilled = refillBlockScalar(text, node, end, value, style);
    if (refilled !== undefined) return refilled;
  }

  const column = columnOf(text, entryStart(collection, index));
  const printed = isMap(collection)
    ? blockText({ k: value }, column, style).slice('k:'.length)
    : blockText([value], column, style).slice('-'.length);
  const [head = '', ...rest] = printed.split(style.newline);
  const isInline = !isBlockScalar && !(isCollection(node) && !node.flow);
  if (
    isScalar(node) &&
    !node.tag &&
    isInline &&
    start < end &&
    (value === null || typeof value !== 'object')
  ) {
    const spelled =
      spelledLike(node, value) ?? (rest.length === 0 ? head.trim() : flowText(value, null, style));
    return splice(text, start, end, spelled);
  }

  // A comment on the entry's first line stays there.
  const lead = leadEnd(collection, index);
  const firstLine = text.slice(isInline ? end : lead, lineEnd(text, isInline ? end : lead));
  const comment = (isInline ? firstLine : /^(?: +[&!|>]\S*)*(\s+#.*)$/.exec(firstLine)?.[1]) ?? '';
  return splice(text, lead, lineEnd(text, end), [head + comment, ...rest].join(style.newline));
}

/** Keeps the header, the indentation and every unchanged line of a block scalar. */
function refillBlockScalar(
  text: string,
  node: Scalar,
  end: number,
  value: string,
  style: Style,
): string | undefined {
  const old = String(node.value);
  const body = nextLine(text, node.range?.[0] ?? 0);
  const margin = /^(?: *\r?\n)*( +)\S/.exec(text.slice(body, end))?.[1];
  const content = value.replace(/\n+$/, '');
  const folds = node.type === 'BLOCK_FOLDED' && content.includes('\n');
  const sameEnding = /\n*$/.exec(old)?.[0] === value.slice(content.length);
  if (margin === undefined || folds || !sameEnding || !/^\n*\S/.test(content)) return undefined;
  const oldLines = text.slice(body, end).split(style.newline);
  const spellings = new Map(oldLines.map((line) => [line.slice(margin.length), line]));
  const lines = content.split('\n').map((line) => spellings.get(line) ?? (line && margin + line));
  return splice(text, body, end, indented(lines.join('\n'), '', style.newline));
}
