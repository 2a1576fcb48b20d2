import type { Json } from '#lib/base/kube/json.ts';
import { getAt, type Path, startsWith } from '#lib/base/kube/path.ts';
import type { Refusal, Schema } from '#lib/clients/cluster/types.ts';
import { type Change, onlyReorders } from './changes.ts';

const UNCHANGED = /^self((?:\.\w+)*)==oldSelf\1$|^oldSelf((?:\.\w+)*)==self\2$/;

/** A field as the server spells it: `spec.pools[a].ports[0]`. */
export function reportedPath(field: string): Path {
  return [...field.matchAll(/\[([^\][]*)\]|[^.[\]]+/g)].map(([whole, inside]) => {
    if (inside === undefined) return whole;
    return /^\d+$/.test(inside) ? Number(inside) : inside.replaceAll('"', '');
  });
}

/** The schema at the root and at each step of `path`. */
function along(root: Schema, path: Path): Schema[] {
  const schemas = [root];
  for (const segment of path) schemas.push((schemas.at(-1) ?? root).at(segment));
  return schemas;
}

/** Whether the complaint is the message of a CRD's rule that looks at the old value, however it is worded. */
export function breaksTransitionRule(schema: Schema, cause: Refusal['causes'][number]): boolean {
  return along(schema, reportedPath(cause.field))
    .flatMap(({ rules }) => rules)
    .some(({ rule, message = rule }) => rule.includes('oldSelf') && cause.message.endsWith(message.trim()));
}

/** Whether a rule of the plain form `self.x == oldSelf.x` covers the change. Other rules are not evaluated. */
export function frozenByRule(schema: Schema, change: Change, live: Json, desired: Json): boolean {
  const { path } = change;
  const schemas = along(schema, path);
  if (schemas.at(-1)?.unordered && onlyReorders(change)) return false;
  return schemas.some(({ rules }, depth) => {
    const place = path.slice(0, depth);
    // The server runs a transition rule only where both the old and the new value exist.
    if (getAt(live, place) === undefined || getAt(desired, place) === undefined) return false;
    return rules
      .filter(({ rule }) => !/[|?]/.test(rule))
      .flatMap(({ rule }) => rule.replaceAll(/\s/g, '').split('&&'))
      .some((term) => {
        const [matched, forward, backward] = UNCHANGED.exec(term) ?? [];
        return matched && startsWith(path, [...place, ...reportedPath(forward ?? backward ?? '')]);
      });
  });
}
