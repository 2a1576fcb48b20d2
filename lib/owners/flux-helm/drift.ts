import { RE2JS } from 're2js';
import { refOf, versionOf, type KubeObject } from '#lib/base/kube/object.ts';
import type { Path } from '#lib/base/kube/path.ts';
import { pointerTo } from '#lib/base/kube/pointer.ts';
import { specOf, type Spec } from './spec.ts';

type Rule = Spec['driftDetection']['ignore'][number];

const MARKER = 'helm.toolkit.fluxcd.io/driftDetection';
/** The JSON pointer to a whole object. */
export const WHOLE_OBJECT = '';

/** Whether drift detection sends this object to the API server at all. */
export function isDriftChecked(
  owner: KubeObject,
  desired: KubeObject,
  live: KubeObject | null = null,
): boolean {
  const { mode, ignore } = specOf(owner).driftDetection;
  const isMarked = [desired, live]
    .flatMap((object) => [object?.metadata.labels, object?.metadata.annotations])
    .some((map) => map?.[MARKER]?.toLowerCase() === 'disabled');
  const isExcluded = ignore.some((rule) => rule.paths.includes(WHOLE_OBJECT) && selects(rule, desired));
  return (mode === 'enabled' || mode === 'warn') && !isMarked && !isExcluded;
}

/** The entry of `driftDetection.ignore` that covers a field, as it is written there. */
export function ignoredAs(owner: KubeObject, object: KubeObject, path: Path): string | undefined {
  return specOf(owner)
    .driftDetection.ignore.filter((rule) => selects(rule, object))
    .flatMap(({ paths }) => paths)
    .find((pointer) => `${pointerTo(path)}/`.startsWith(`${pointer}/`));
}

function selects({ target }: Rule, object: KubeObject): boolean {
  const { labels = {}, annotations = {} } = object.metadata;
  const identity = { ...refOf(object), version: versionOf(object.apiVersion) };
  return (
    Object.entries(identity).every(([key, value]) => !target[key] || matches(target[key], value ?? '')) &&
    satisfies(labels, target.labelSelector) &&
    satisfies(annotations, target.annotationSelector)
  );
}

/** Go's dialect, which also takes no longer than the text is long. */
function matches(pattern: string, text: string): boolean {
  try {
    return RE2JS.matches(pattern, text);
  } catch {
    // Flux reports a pattern that does not compile.
    return false;
  }
}

/** Kubernetes' selector syntax: `a=b`, `a!=b`, `a in (b, c)`, `a notin (b)`, `a` and `!a`. */
function satisfies(map: Record<string, string>, selector = ''): boolean {
  return (selector.match(/(?:[^,(]|\([^)]*\))+/g) ?? []).every((requirement) => {
    const [, not, key = '', operator, listed = ''] =
      /^\s*(!?)\s*([\w./-]*)\s*(!=|==?|in\b|notin\b)?(.*)$/s.exec(requirement) ?? [];
    if (!operator) return Object.hasOwn(map, key) === !not;
    const values: (string | undefined)[] = listed.match(/[^\s,()]+/g) ?? [''];
    return values.includes(map[key]) === (operator !== '!=' && operator !== 'notin');
  });
}
