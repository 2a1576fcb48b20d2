import picomatch from 'picomatch';
import type { Json } from '#lib/base/kube/json.ts';
import type { ObjectRef } from '#lib/base/kube/object.ts';
import { textAt } from '#lib/base/kube/read.ts';

/** Argo CD's globs, in which `*` crosses slashes and matches nothing too. */
export function matches(pattern: string | undefined, text: string): boolean {
  if (pattern === '*' || (pattern ?? '') === text) return true;
  return (
    Boolean(pattern) && picomatch.isMatch(text, pattern ?? '', { bash: true, dot: true, nonegate: true })
  );
}

/** Whether an entry of `ignoreDifferences` is about this object. */
export function selects(rule: Json, { group, kind, namespace, name }: ObjectRef): boolean {
  return (
    matches(textAt(rule, 'group'), group) &&
    matches(textAt(rule, 'kind'), kind) &&
    (textAt(rule, 'name') || name) === name &&
    (textAt(rule, 'namespace') || namespace) === namespace
  );
}
