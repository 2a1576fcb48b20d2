import type { Assignment } from '#lib/base/kube/field.ts';
import { isJsonObject, type Json, type JsonObject } from '#lib/base/kube/json.ts';
import type { KubeObject, ObjectRef } from '#lib/base/kube/object.ts';
import { setAt } from '#lib/base/kube/path.ts';
import { asFragment, comment } from '#lib/source/edit/fragment.ts';

/** The assignments as a ytt overlay, which is how templates and packages are changed from outside. */
export function asOverlay(owner: KubeObject, object: ObjectRef, assignments: Assignment[]): string {
  // An overlay addresses list items by a match, which a path does not give.
  const isOfMaps = assignments.every(
    ({ path, value }) => !Array.isArray(value) && path.every((key) => typeof key === 'string'),
  );
  if (!isOfMaps) return asFragment(object, assignments);
  const patch = assignments.reduce<JsonObject>((so, { path, value }) => setAt(so, path, value ?? null), {});
  const subset = JSON.stringify({ kind: object.kind, metadata: { name: object.name } });
  const where =
    owner.kind === 'PackageInstall'
      ? `Put this in a Secret beside the PackageInstall, under the key overlay.yml, and name the Secret in its\nannotation ext.packaging.carvel.dev/ytt-paths-from-secret-name.thaw`
      : "Add this as a file to the App's ytt step, or to its inline paths.";
  return [
    `${comment(where, '#!')}#@ load("@ytt:overlay", "overlay")`,
    `#@overlay/match by=overlay.subset(${subset})`,
    '---',
    ...linesOf(patch),
    '',
  ].join('\n');
}

function linesOf(map: JsonObject): string[] {
  return Object.entries(map).flatMap(([key, value]: [string, Json | undefined]) => [
    '#@overlay/match missing_ok=True',
    ...(value === null ? ['#@overlay/remove'] : []),
    ...(isJsonObject(value)
      ? [`${JSON.stringify(key)}:`, ...linesOf(value).map((line) => `  ${line}`)]
      : [`${JSON.stringify(key)}: ${JSON.stringify(value)}`]),
  ]);
}
