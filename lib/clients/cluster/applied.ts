import type { JsonObject } from '#lib/base/kube/json.ts';
import { lastApplied } from '#lib/base/kube/last-applied.ts';
import { managedFields, ownedPart } from '#lib/base/kube/managed-fields.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import type { ApplyMode } from './types.ts';

/** Helm patches as kubectl does, but remembers the last manifest in its release and not on the object. */
export function patchedByHelm(live: KubeObject): boolean {
  return live.metadata.annotations?.['meta.helm.sh/release-name'] !== undefined && !lastApplied(live);
}

/** What this applier sent last time, and so what it would remove; null if it has left no record. */
export function appliedBy(mode: ApplyMode, live: KubeObject): JsonObject | null {
  if (mode.type === 'client-side' && mode.put) {
    const { labels, annotations } = live.metadata;
    return { ...live, metadata: { labels, annotations }, status: undefined };
  }
  if (mode.type === 'client-side' && mode.record) return lastApplied(live, mode.record) ?? lastApplied(live);
  if (mode.type === 'client-side' && !patchedByHelm(live)) return lastApplied(live);
  const operation = mode.type === 'server-side' ? 'Apply' : 'Update';
  const entry = managedFields(live).find((it) => it.manager === mode.manager && it.operation === operation);
  return entry ? ownedPart(entry.fieldsV1, live) : null;
}
