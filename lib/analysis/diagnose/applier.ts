import { isJsonObject, type Json } from '#lib/base/kube/json.ts';
import { LAST_APPLIED, lastApplied } from '#lib/base/kube/last-applied.ts';
import { type ManagedFields, managedFields, ownedPart } from '#lib/base/kube/managed-fields.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { getAt, setAt } from '#lib/base/kube/path.ts';
import type { ApplyMode } from '#lib/clients/cluster/types.ts';

const KUBECTL = 'kubectl-client-side-apply';
const HELM = /^helm(?:-controller)?$/;

/** Labels and annotations that appliers add on the way from Git to the cluster. */
const TRACKING =
  /^(?:argocd\.argoproj\.io\/(?:tracking-id|instance|installation-id)|(?:kustomize|helm)\.toolkit\.fluxcd\.io\/name(?:space)?|meta\.helm\.sh\/.+|kapp\.k14s\.io\/(?:app|association|identity)|app\.kubernetes\.io\/(?:instance|managed-by))$/;

/** The object's present applier: of those that wrote a good share of it, the latest. */
export function detectApplier(live: KubeObject): ApplyMode {
  const appliers = managedFields(live)
    .filter(applies)
    .map((entry) => ({ ...entry, share: countLeaves(shareOf(entry, live)) }));
  const largest = Math.max(...appliers.map(({ share }) => share));
  // The server lists applies before updates, and so they win a tie.
  const [latest] = appliers
    .filter(({ share }) => share * 2 >= largest)
    .toSorted((a, b) => b.time.localeCompare(a.time));
  const manager = latest?.manager || KUBECTL;
  if (latest?.operation === 'Apply') return { type: 'server-side', manager };
  return { type: 'client-side', manager, strict: manager === KUBECTL };
}

/** Decides a mode that depends on how its manager applied the object before. */
export function settledMode(mode: ApplyMode, live: KubeObject): ApplyMode {
  if (mode.putsIf?.(live)) return { ...mode, type: 'client-side', put: true };
  if (mode.type === 'server-side' || !mode.unlessServerSideBefore) return mode;
  const { manager } = mode;
  const hasApplied = managedFields(live).some(
    (entry) => entry.manager === manager && entry.operation === 'Apply',
  );
  return hasApplied ? { type: 'server-side', manager } : mode;
}

const OWNS_LAST_APPLIED = ['f:metadata', 'f:annotations', `f:${LAST_APPLIED}`];

function applies({ operation, manager, fieldsV1 }: ManagedFields): boolean {
  return operation === 'Apply' || HELM.test(manager) || getAt(fieldsV1, OWNS_LAST_APPLIED) !== undefined;
}

/** An update also owns the defaults, so where its annotation says what it sent, that is its share. */
function shareOf({ operation, fieldsV1 }: ManagedFields, live: KubeObject): Json {
  return ownedPart(fieldsV1, (operation === 'Update' && lastApplied(live)) || live);
}

function countLeaves(value: Json | undefined): number {
  const children = isJsonObject(value) || Array.isArray(value) ? Object.values(value) : null;
  return children?.reduce<number>((sum, child) => sum + countLeaves(child), 0) ?? 1;
}

/** `desired` with the tracking metadata that its applier would add again, so that it is not seen as removed. */
export function withTracking(desired: KubeObject, live: KubeObject, { manager }: ApplyMode): KubeObject {
  let tracked = desired;
  for (const section of ['labels', 'annotations'] as const) {
    for (const [key, value] of Object.entries(live.metadata[section] ?? {})) {
      const path = ['metadata', section, key];
      // kubectl adds nothing, so there these keys come from the file.
      if (manager.startsWith('kubectl') || !TRACKING.test(key) || getAt(desired, path) !== undefined)
        continue;
      tracked = setAt(tracked, path, value);
    }
  }
  return tracked;
}
