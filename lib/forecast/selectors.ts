import type { JsonObject } from '#lib/base/kube/json.ts';
import { hasType, type KubeObject } from '#lib/base/kube/object.ts';
import { getAt, type Path } from '#lib/base/kube/path.ts';
import { listAt, mapAt } from '#lib/base/kube/read.ts';
import { CONTROLLERS, hasLabels, matchesSelector, podLabels, SELECTOR } from '#lib/base/kube/workloads.ts';

export const SELECTING = ['Service', 'NetworkPolicy.networking.k8s.io', 'PodDisruptionBudget.policy'];

/** One place where an object picks pods of its own namespace. */
export interface PodSelector {
  /** Of the map of labels that must match. */
  path: Path;
  matches: (labels: JsonObject) => boolean;
}

export function podSelectorsOf(object: KubeObject): PodSelector[] {
  if (hasType(object, 'Service')) {
    const required = mapAt(object, ...SELECTOR);
    return Object.keys(required).length > 0
      ? [{ path: SELECTOR, matches: (labels) => hasLabels(labels, required) }]
      : [];
  }
  if (!hasType(object, ...SELECTING)) return [];
  const peers = Object.entries({ ingress: 'from', egress: 'to' }).flatMap(([direction, side]) =>
    listAt(object, 'spec', direction).flatMap((rule, at) =>
      listAt(rule, side).flatMap((peer, index): Path[] =>
        getAt(peer, ['namespaceSelector']) ? [] : [['spec', direction, at, side, index, 'podSelector']],
      ),
    ),
  );
  return [SELECTOR, ['spec', 'podSelector'], ...peers]
    .filter((path) => Object.keys(mapAt(object, ...path)).length > 0)
    .map((path) => ({
      path: [...path, 'matchLabels'],
      matches: (labels) => matchesSelector(mapAt(object, ...path), labels),
    }));
}

/** The workloads, and the pods that have none, that a selector of `object` picks. */
export function selectedBy(
  object: KubeObject,
  { matches }: PodSelector,
  among: Iterable<KubeObject>,
): KubeObject[] {
  return [...among].filter((other) => {
    if (other.metadata.namespace !== object.metadata.namespace) return false;
    if (hasType(other, ...CONTROLLERS)) return matches(podLabels(other));
    return hasType(other, 'Pod') && !other.metadata.ownerReferences && matches(other.metadata.labels ?? {});
  });
}
