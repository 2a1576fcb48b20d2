import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { isType, type KubeObject, refOf, sameRef } from '#lib/base/kube/object.ts';
import { setAt } from '#lib/base/kube/path.ts';
import { mapAt } from '#lib/base/kube/read.ts';
import { hasLabels, podLabels, SELECTOR } from '#lib/base/kube/workloads.ts';
import { setFields } from '#lib/source/edit/changes.ts';
import type { Change } from '#lib/source/edit/types.ts';

/** A Service that the same commit pointed at the new pod labels would select nothing once they are put back. */
export function reconnectServices({ object, desired, reverts }: Diagnosis, rendered: KubeObject[]): Change[] {
  const restored = reverts.reduce((result, { path, value }) => setAt(result, path, value), desired);
  const labels = podLabels(restored);
  const others = rendered.filter(
    (other) => refOf(other).namespace === object.namespace && !sameRef(refOf(other), object),
  );
  return others
    .filter((service) => isType(refOf(service), 'Service'))
    .flatMap((service) => {
      const selector = mapAt(service, ...SELECTOR);
      if (!hasLabels(podLabels(desired), selector) || hasLabels(labels, selector)) return [];
      if (others.some((other) => hasLabels(podLabels(other), selector))) return [];
      const stale = Object.keys(selector).filter((key) => labels[key] !== selector[key]);
      const loosened = stale.some((key) => labels[key] === undefined);
      const restoredKeys = loosened ? Object.keys(mapAt(restored, ...SELECTOR, 'matchLabels')) : [];
      const keys = new Set([...restoredKeys.filter((key) => !(key in selector)), ...stale]);
      return setFields(
        refOf(service),
        [...keys].map((key) => ({ path: [...SELECTOR, key], value: labels[key] })),
      );
    });
}
