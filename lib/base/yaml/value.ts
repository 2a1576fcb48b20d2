import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  visit,
  type Alias,
  type Document,
  type Node,
  type Pair,
} from 'yaml';
import { Problem } from '#lib/base/errors/problem.ts';
import { isJsonObject, type Json } from '#lib/base/kube/json.ts';

const MAX_ALIASED_NODES = 200_000;

/** What each alias of a document stands for. */
export function aliasTargets(document: Document): Map<Alias, Node> {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  visit(document, {
    Node(_key, node, ancestors) {
      const target = isAlias(node) ? anchors.get(node.source) : undefined;
      if (isAlias(node) && target && !ancestors.includes(target)) targets.set(node, target);
      if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  return targets;
}

export function isMergePair({ key }: Pair): boolean {
  return isScalar(key) && key.type === 'PLAIN' && key.source === '<<';
}

export function keyOf({ key }: Pair): string {
  return String(isScalar(key) ? key.value : key);
}

/** A document's value, with aliases copied out and merge keys applied. */
export function valueOf(document: Document, root: unknown = document.contents): Json {
  let targets: Map<Alias, Node> | undefined;
  let aliasedNodes = 0;

  function read(node: unknown, aliased: boolean): Json {
    if (aliased && (aliasedNodes += 1) > MAX_ALIASED_NODES) {
      throw new Problem('too-large', 'Aliases expand to more than 200,000 values. Use fewer aliases');
    }
    if (isAlias(node)) {
      const target = (targets ??= aliasTargets(document)).get(node);
      if (!target) throw new Problem('invalid', 'An alias has no complete anchor before it');
      return read(target, true);
    }
    if (isSeq(node)) return node.items.map((item) => read(item, aliased));
    if (!isMap(node)) return isScalar(node) ? (node.value as Json) : null;
    // In order, as Kubernetes does it: a merge key also overrides the keys above it.
    const entries = node.items.flatMap((pair): [string, Json | undefined][] => {
      const value = read(pair.value, aliased);
      if (!isMergePair(pair)) return [[keyOf(pair), value]];
      const maps = Array.isArray(value) ? value.toReversed() : [value];
      if (!maps.every(isJsonObject)) throw new Problem('invalid', 'A merge key (<<) needs a map');
      return maps.flatMap((map) => Object.entries(map));
    });
    return Object.fromEntries(entries);
  }

  return read(root, false);
}
