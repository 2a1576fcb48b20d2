import { classify } from '#lib/analysis/classify/classify.ts';
import { type Assignment, type Field, IMMUTABLE_FIELD } from '#lib/base/kube/field.ts';
import type { JsonObject } from '#lib/base/kube/json.ts';
import { type KubeObject, namedOnly, type ObjectRef, refOf } from '#lib/base/kube/object.ts';
import { formatPath, getAt, parsePath, setAt } from '#lib/base/kube/path.ts';
import { NO_SCHEMA } from '#lib/clients/cluster/schema.ts';
import type { Named } from '#lib/clients/cluster/search.ts';
import type { Cluster } from '#lib/clients/cluster/types.ts';
import { fieldOf, listChanges } from './changes.ts';
import { KNOWN_FIELDS } from './known-fields.ts';
import { quotedValue } from './quoted-value.ts';
import type { Diagnosis } from './types.ts';

export type Reported = Named & { message: string; reportedFields: string[] };

/**
 * A diagnosis without a render. The desired object is the live one with the values that the message quotes.
 * It is `accepted` once the live object has them all.
 */
export function diagnoseMessage(reported: Reported, live: KubeObject | null): Diagnosis {
  const { message, reportedFields } = reported;
  const object = live ? refOf(live) : guessRef(reported);
  const quoted = reportedFields.map((field) => quotedValue(message, field)).filter((value) => value !== null);
  const desired = quoted.reduce((so, { path, value }) => setAt(so, path, value), live ?? namedOnly(object));
  const fields = live
    ? listChanges({ live, desired, applied: live }, NO_SCHEMA).map(fieldOf)
    : quoted.map(blind);
  const hasArrived = fields.length === 0 && quoted.length > 0 && quoted.length === reportedFields.length;
  return {
    object,
    desired,
    live,
    verdict: hasArrived ? 'accepted' : 'immutable',
    basis: 'inferred',
    judged: false,
    fields,
    reverts: fields
      .filter((field) => live || field.live !== null)
      .map((field) => ({ path: parsePath(field.path), value: field.live ?? undefined })),
    message,
    code: null,
    validAsNew: null,
  };
}

/** Without the live object, only a switch gives its old value away. */
function blind({ path, value }: Required<Assignment>): Field {
  return { path: formatPath(path), live: typeof value === 'boolean' ? !value : null, desired: value };
}

function guessRef({ group, kind, namespace, name }: Named): ObjectRef {
  const known = Object.keys(KNOWN_FIELDS).find((type) => type.endsWith(`/${kind}`));
  return { group: group ?? known?.split('/')[0] ?? '', kind, namespace, name };
}

/** What the cluster says today to those fields alone; null when that tells nothing. */
export async function tryFields(
  cluster: Cluster,
  { object, live, fields }: Diagnosis,
): Promise<'accepted' | 'immutable' | null> {
  const paths = fields.map(({ path }) => parsePath(path));
  const isInList = paths.flat().some((segment) => typeof segment === 'number');
  if (!live || fields.length === 0 || isInList) return null;
  const patch = fields.reduce<JsonObject>((so, { path, desired }) => setAt(so, parsePath(path), desired), {});
  const answer = await cluster.dryRunPatch(object, patch);
  if (!answer.accepted)
    return classify(answer.refusal.message, cluster).cause === IMMUTABLE_FIELD ? 'immutable' : null;
  // The server drops a field that it does not know, which proves nothing.
  return paths.every((path) => getAt(answer.object, path) !== undefined) ? 'accepted' : null;
}

/** Tells of the fields that only older versions of Kubernetes refuse. */
export function versionNotes({ object, fields }: Diagnosis): string[] {
  return (KNOWN_FIELDS[`${object.group}/${object.kind}`] ?? [])
    .filter((known) => known.mutableSince && fields.some(({ path }) => path === known.path))
    .map(
      ({ path, mutableSince }) =>
        `Newer Kubernetes accepts this change: ${path} can be updated from 1.${mutableSince} on, so upgrading the cluster ends the failure too.`,
    );
}
