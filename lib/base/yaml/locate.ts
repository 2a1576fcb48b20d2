import { isAlias, isMap, isScalar, isSeq, type Alias, type Node } from 'yaml';
import type { Path } from '#lib/base/kube/path.ts';
import { entryStart, type Collection } from './layout.ts';
import { parseSyntax } from './parse.ts';
import { aliasTargets, isMergePair, keyOf } from './value.ts';

interface Entry {
  collection: Collection;
  index: number;
  node: unknown;
}

/**
 * The line, from 1, that spells the value at `path`, through aliases, merge keys and YAML held in a string.
 * A path that the text lacks has the line of its nearest parent.
 */
export function locateLine(text: string, path: Path, documentIndex?: number): number {
  const syntax = parseSyntax(text);
  const document =
    documentIndex === undefined
      ? syntax.documents.find(({ contents }) => !isScalar(contents))
      : syntax.documents[documentIndex];
  if (!document?.contents) return 1;
  const targets = aliasTargets(document);
  let node: unknown = document.contents;
  let line = syntax.lineAt(document.contents.range[0]);
  for (const [depth, segment] of path.entries()) {
    if (isScalar(node) && node.type === 'BLOCK_LITERAL' && node.range) {
      return syntax.lineAt(node.range[0]) + locateLine(String(node.value), path.slice(depth));
    }
    const entry = entryOf(node, segment, targets);
    if (!entry) break;
    const target = isAlias(entry.node) ? targets.get(entry.node) : undefined;
    line = syntax.lineAt(
      isScalar(target) && target.range ? target.range[0] : entryStart(entry.collection, entry.index),
    );
    node = target ?? entry.node;
  }
  return line;
}

function entryOf(parent: unknown, segment: string | number, targets: Map<Alias, Node>): Entry | undefined {
  const collection = isAlias(parent) ? targets.get(parent) : parent;
  if (isSeq(collection) && typeof segment === 'number' && segment < collection.items.length) {
    return { collection, index: segment, node: collection.items[segment] };
  }
  if (!isMap(collection)) return undefined;
  for (const [index, pair] of [...collection.items.entries()].toReversed()) {
    if (keyOf(pair) === segment) return { collection, index, node: pair.value };
    if (!isMergePair(pair)) continue;
    const merged = isSeq(pair.value) ? pair.value.items : [pair.value];
    const inherited = merged.map((map) => entryOf(map, segment, targets)).find(Boolean);
    if (inherited) return inherited;
  }
  return undefined;
}
