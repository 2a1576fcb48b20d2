import { isJsonObject, type Json } from '#lib/base/kube/json.ts';
import { getAt } from '#lib/base/kube/path.ts';

type Identity = (item: Json) => string | undefined;

const byName: Identity = (item) => JSON.stringify(getAt(item, ['name']) ?? getAt(item, ['metadata', 'name']));
const byContent: Identity = (item) =>
  JSON.stringify(item, (_key, value: Json) =>
    isJsonObject(value) ? Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)) : value,
  );

/**
 * For each of `items`, the index of the one in `others` that is the same item, if any.
 * `keys` are the fields that identify an item, where the schema has some.
 */
export function align(items: Json[], others: Json[], keys: string[]): (number | undefined)[] {
  if (keys.length === 0 && items.length === others.length) return items.map((_item, index) => index);

  const byKeys =
    (names: string[]): Identity =>
    (item) =>
      JSON.stringify(names.map((name) => getAt(item, [name])));
  // A later key, such as a port's protocol, may be left to its default.
  const identities = keys.length > 0 ? [byKeys(keys), byKeys(keys.slice(0, 1))] : [byContent, byName];

  const matches: (number | undefined)[] = items.map(() => undefined);
  const free = new Set(others.keys());
  for (const identity of identities) {
    const waiting = Map.groupBy(free, (index) => identity(others[index] ?? null));
    for (const [index, item] of items.entries()) {
      const id = matches[index] === undefined ? identity(item) : undefined;
      const match = id === undefined ? undefined : waiting.get(id)?.shift();
      if (match !== undefined && free.delete(match)) matches[index] = match;
    }
  }
  return matches;
}
