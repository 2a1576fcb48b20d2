import { Problem } from '#lib/base/errors/problem.ts';
import { isJsonObject, type Json } from './json.ts';

export type Path = readonly (string | number)[];

const PLAIN_KEY = /^[\w-]+$/;
const SEGMENT =
  /(?:^|(?<!^)\.)([\w-]+)|\[(\d+)\]|\[("(?:[ !#-[\]-\uFFFF]|\\["\\/bfnrt]|\\u[\dA-Fa-f]{4})*")\]/gy;

/** Spells a path as `spec.ports[0].port` or `metadata.labels["a.b/c"]`. */
export function formatPath(path: Path): string {
  return path
    .map((segment, index) => {
      if (typeof segment === 'number') return `[${segment}]`;
      if (!PLAIN_KEY.test(segment)) return `[${JSON.stringify(segment)}]`;
      return index === 0 ? segment : `.${segment}`;
    })
    .join('');
}

export function parsePath(text: string): Path {
  const matches = [...text.matchAll(SEGMENT)];
  if (text === '' || matches.reduce((length, [whole]) => length + whole.length, 0) !== text.length) {
    throw new Problem(
      'invalid',
      `${JSON.stringify(text)} is not a field path. Write it like spec.ports[0].port or metadata.labels["a.b/c"].`,
    );
  }
  return matches.map(
    ([, key, index, quoted]) => key ?? (quoted ? String(JSON.parse(quoted)) : Number(index)),
  );
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((segment, index) => path[index] === segment);
}

/** The keys of a path, without its list indexes. */
export function keysOf(path: Path): string[] {
  return path.filter((segment) => typeof segment === 'string');
}

/** Every value that is neither a map nor a list, with its path. */
export function* scalarsOf(value: Json | undefined, path: Path = []): Generator<{ path: Path; value: Json }> {
  if (Array.isArray(value))
    for (const [index, item] of value.entries()) yield* scalarsOf(item, [...path, index]);
  else if (isJsonObject(value))
    for (const [key, child] of Object.entries(value)) yield* scalarsOf(child, [...path, key]);
  else if (value !== undefined) yield { path, value };
}

export function getAt(root: Json | undefined, path: Path): Json | undefined {
  return path.reduce<Json | undefined>((value, segment) => {
    if (typeof segment === 'number') return Array.isArray(value) ? value[segment] : undefined;
    return isJsonObject(value) && Object.hasOwn(value, segment) ? value[segment] : undefined;
  }, root);
}

/** A copy of `root` with `value` at `path`; `undefined` removes the key or list item. */
export function setAt<Root extends Json>(root: Root, path: Path, value: Json | undefined): Root {
  if (value === undefined && getAt(root, path) === undefined) return root;
  return replaced(root, path, value) as Root;
}

function replaced(parent: Json | undefined, path: Path, value: Json | undefined): Json | undefined {
  const [segment, ...rest] = path;
  if (segment === undefined) return value;
  const child = replaced(getAt(parent, [segment]), rest, value);
  if (typeof segment === 'number') {
    return (Array.isArray(parent) ? parent : []).toSpliced(
      segment,
      1,
      ...(child === undefined ? [] : [child]),
    );
  }
  const map = { ...(isJsonObject(parent) ? parent : {}), [segment]: child };
  if (child === undefined) delete map[segment];
  return map;
}

/** The path as far as its first list. */
export function upToList(path: Path): Path {
  const index = path.findIndex((segment) => typeof segment === 'number');
  return index === -1 ? path : path.slice(0, index);
}
