import { isCollection, isNode, isPair, isSeq, type Pair, type YAMLMap, type YAMLSeq } from 'yaml';

export type Collection = YAMLMap | YAMLSeq;

export function lineStart(text: string, offset: number): number {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  return start === 0 && text.startsWith('\uFEFF') ? 1 : start;
}

/** The offset of the line's CR or LF. */
export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  if (end === -1) return text.length;
  return text[end - 1] === '\r' ? end - 1 : end;
}

export function nextLine(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

export function startsLine(text: string, offset: number): boolean {
  return text.slice(lineStart(text, offset), offset).trim() === '';
}

export function newlineOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

export function splice(text: string, start: number, end: number, insert = ''): string {
  return text.slice(0, start) + insert + text.slice(end);
}

export function nodeAt(collection: Collection, index: number): unknown {
  const item = collection.items[index];
  return isPair(item) ? item.value : item;
}

/** Where an entry starts: at its key, its dash, or the anchor or tag before it. */
export function entryStart(collection: Collection, index: number): number {
  const item = collection.items[index];
  const tokens = isPair(item) ? item.srcToken?.start : itemTokens(collection, index);
  const lead = tokens?.find(({ type }) =>
    ['seq-item-ind', 'explicit-key-ind', 'anchor', 'tag'].includes(type),
  );
  const node = isPair(item) ? item.key : item;
  return lead?.offset ?? (isNode(node) ? node.range?.[0] : undefined) ?? 0;
}

/** Just after an entry's last character, before any comment or blank line. */
export function entryEnd(text: string, collection: Collection, index: number): number {
  const node = nodeAt(collection, index);
  if (isCollection(node) && !node.flow) return entryEnd(text, node, node.items.length - 1);
  if (isNode(node) && node.range && node.range[1] > node.range[0]) {
    const [start, end] = node.range;
    return start + text.slice(start, end).replace(/(?:\r?\n *)+$/, '').length;
  }
  return leadEnd(collection, index, ['anchor', 'tag']);
}

/** Just after the entry's colon or dash, or after the last of the `further` tokens that follow it. */
export function leadEnd(collection: Collection, index: number, further: string[] = []): number {
  const item = collection.items[index];
  const tokens = isPair(item) ? item.srcToken?.sep : itemTokens(collection, index);
  const last = tokens?.findLast(({ type }) => ['map-value-ind', 'seq-item-ind', ...further].includes(type));
  if (last) return last.offset + last.source.length;
  return (isPair(item) && isNode(item.key) ? item.key.range?.[1] : undefined) ?? 0;
}

function itemTokens(
  collection: Collection,
  index: number,
): NonNullable<Pair['srcToken']>['start'] | undefined {
  const token = collection.srcToken;
  if (!isSeq(collection) || !token || !('items' in token)) return undefined;
  const items = token.items.filter(
    ({ start, value }) => value ?? start.some(({ type }) => type === 'seq-item-ind'),
  );
  return items[index]?.start;
}
