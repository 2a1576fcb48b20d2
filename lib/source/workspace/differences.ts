import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type Json } from '#lib/base/kube/json.ts';
import { refKey, refOf, type KubeObject } from '#lib/base/kube/object.ts';
import { getAt, startsWith, type Path } from '#lib/base/kube/path.ts';
import type { Render } from './types.ts';

/** Undefined is an absent value. */
export interface Leaf {
  path: Path;
  before: Json | undefined;
  after: Json | undefined;
}

export interface Differences {
  added: KubeObject[];
  removed: KubeObject[];
  changed: { object: KubeObject; leaves: Leaf[] }[];
}

/** Hooks included. What comes out differently in every render is left out. */
export function compareRenders(before: Render, after: Render): Differences {
  const unstable = [...(before.unstable ?? []), ...(after.unstable ?? [])];
  const isStable = (key: string, { path }: Leaf): boolean =>
    !unstable.some((field) => refKey(field.object) === key && startsWith(path, field.path));
  const [old, now] = [byRef(before), byRef(after)];
  return {
    added: [...now].flatMap(([key, object]) => (old.has(key) ? [] : [object])),
    removed: [...old].flatMap(([key, object]) => (now.has(key) ? [] : [object])),
    changed: [...now]
      .map(([key, object]) => ({
        object,
        leaves: differingLeaves(old.get(key) ?? object, object, []).filter((leaf) => isStable(key, leaf)),
      }))
      .filter(({ leaves }) => leaves.length > 0),
  };
}

function byRef({ objects, hooks }: Render): Map<string, KubeObject> {
  return new Map([...hooks, ...objects].map((object) => [refKey(refOf(object)), object]));
}

/** An empty map, null and nothing are the same. A list that changes its length differs as a whole. */
function differingLeaves(before: Json | undefined, after: Json | undefined, path: Path): Leaf[] {
  if (isDeepStrictEqual(before, after)) return [];
  const [one, other] = [before ?? {}, after ?? {}];
  const keys =
    isJsonObject(one) && isJsonObject(other)
      ? new Set([...Object.keys(one), ...Object.keys(other)])
      : Array.isArray(one) && Array.isArray(other) && one.length === other.length
        ? one.keys()
        : null;
  if (!keys) return [{ path, before, after }];
  return [...keys].flatMap((key) => differingLeaves(getAt(one, [key]), getAt(other, [key]), [...path, key]));
}
