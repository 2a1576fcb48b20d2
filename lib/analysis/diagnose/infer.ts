import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '#lib/analysis/classify/types.ts';
import { isJsonObject, type Json } from '#lib/base/kube/json.ts';
import { type KubeObject, type ObjectRef, refOf } from '#lib/base/kube/object.ts';
import { formatPath, getAt, parsePath, type Path, startsWith } from '#lib/base/kube/path.ts';
import type { Schema } from '#lib/clients/cluster/types.ts';
import type { Change } from './changes.ts';
import { KNOWN_FIELDS } from './known-fields.ts';
import { frozenByRule, reportedPath } from './rules.ts';

export interface Evidence {
  live: KubeObject;
  desired: KubeObject;
  schema: Schema;
  /** Such as `v1.34.3`. */
  version: string;
  hints: Finding[];
}

/** What the server fills in within claim and pod templates, which an apply replaces whole. */
const TEMPLATE_DEFAULTS =
  /^spec\.volumeClaimTemplates\[\d+\]\.(?:status\b|apiVersion$|kind$|metadata\.creationTimestamp$)/;
const DEFAULT_VALUES: Record<string, Json[]> = {
  volumeMode: ['Filesystem'],
  protocol: ['TCP'],
  imagePullPolicy: ['IfNotPresent', 'Always'],
  dnsPolicy: ['ClusterFirst'],
  schedulerName: ['default-scheduler'],
  terminationGracePeriodSeconds: [30],
  terminationMessagePath: ['/dev/termination-log'],
  terminationMessagePolicy: ['File'],
  apiVersion: ['v1'],
  defaultMode: [420],
};

/** The likely culprits, without asking the server. */
export function inferCulprits(changes: Change[], evidence: Evidence): Change[] {
  const { live, desired, schema, hints } = evidence;
  const real = changes.filter((change) => !changesNothing(change));
  const known = real.filter(
    (change) => inTable(change, evidence) || frozenByRule(schema, change, live, desired),
  );
  const ref = refOf(live);
  const reported = hints.filter((hint) => concerns(hint, ref)).flatMap((hint) => hint.reportedFields ?? []);
  const named = reported.map(reportedPath).flatMap((field) => {
    const covered = real.filter(({ path }) => names(field, path));
    // A message that says only `spec` must not blame the harmless changes beside a known culprit.
    return covered.some((change) => known.includes(change)) ? [] : covered;
  });
  const culprits = new Set([...known, ...named]);
  return changes.filter((change) => culprits.has(change));
}

/** The template labels that must go back with a selector's, for the two to match. */
export function selectorCompanions(changes: Change[], culprits: Change[]): Change[] {
  const labels = culprits
    .filter(({ path, live }) => live !== undefined && startsWith(path, ['spec', 'selector', 'matchLabels']))
    .map(({ path }) => formatPath(['spec', 'template', 'metadata', 'labels', ...path.slice(3)]));
  return changes.filter((change) => labels.includes(formatPath(change.path)) && !culprits.includes(change));
}

function changesNothing({ path, live, desired }: Change): boolean {
  if (isBlank(live) && isBlank(desired)) return true;
  if (TEMPLATE_DEFAULTS.test(formatPath(path))) return true;
  const defaults = getAt(DEFAULT_VALUES, [String(path.at(-1))]);
  return isBlank(desired) && Array.isArray(defaults) && defaults.includes(live ?? null);
}

function isBlank(value: Json | undefined): boolean {
  if (isJsonObject(value) || Array.isArray(value)) return Object.keys(value).length === 0;
  return value === undefined || value === null;
}

function inTable(change: Change, { live, desired, version }: Evidence): boolean {
  const { group, kind } = refOf(live);
  const minor = Number(/^v?1\.(\d+)/.exec(version)?.[1] ?? Infinity);
  return (KNOWN_FIELDS[`${group}/${kind}`] ?? []).some(
    (field) =>
      startsWith(change.path, parsePath(field.path)) &&
      (field.mutableSince === undefined || minor < field.mutableSince) &&
      !isDeepStrictEqual(change.live ?? field.default, change.desired ?? field.default) &&
      (field.when?.({ change, live, desired }) ?? true),
  );
}

function concerns(hint: Finding, ref: ObjectRef): boolean {
  return (['kind', 'name', 'namespace'] as const).every(
    (key) => hint[key] === null || ref[key] === null || hint[key].toLowerCase() === ref[key].toLowerCase(),
  );
}

/** Messages leave out `spec`, change the case, and point into lists that are one leaf here. */
function names(field: Path, path: Path): boolean {
  const lower = (segments: Path): Path =>
    segments.map((it) => (typeof it === 'string' ? it.toLowerCase() : it));
  return [lower(field), ['spec', ...lower(field)]].some(
    (spelling) => startsWith(lower(path), spelling) || startsWith(spelling, lower(path)),
  );
}
