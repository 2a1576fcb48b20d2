import type { Json } from '#lib/base/kube/json.ts';
import { type KubeObject, type ObjectRef, refOf, sameRef } from '#lib/base/kube/object.ts';
import { formatPath, type Path, scalarsOf } from '#lib/base/kube/path.ts';
import { redactFields } from '#lib/base/redact/fields.ts';
import type { Owner } from '#lib/store/db/generated/client.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { requireOwner } from './examine.ts';

const MOST_FIELDS = 300;
const LONGEST_VALUE = 300;

/** What an owner deploys, with the leaves that Git sets, for someone who wants to change one. */
export async function ownedObjects(
  runtime: Runtime,
  row: Owner,
): Promise<(ObjectRef & { fields: { path: string; value: Json }[] })[]> {
  const workspace = await runtime.workspaces.open(await requireOwner(runtime, row), 'latest');
  const { objects, secret = [] } = await workspace.render();
  return objects.map((object) => {
    const ref = refOf(object);
    const secretPaths = secret.filter((field) => sameRef(field.object, ref)).map(({ path }) => path);
    return { ...ref, fields: fieldsOf(object, secretPaths) };
  });
}

function fieldsOf(object: KubeObject, secretPaths: Path[]): { path: string; value: Json }[] {
  const { apiVersion: _apiVersion, kind: _kind, metadata: _metadata, ...body } = object;
  const fields = scalarsOf(body)
    .filter(({ value }) => JSON.stringify(value).length <= LONGEST_VALUE)
    .take(MOST_FIELDS)
    .map(({ path, value }) => ({ path: formatPath(path), live: value, desired: value }))
    .toArray();
  // Nothing changes here, so no part of a command or an environment value is shown.
  return redactFields({ live: object, desired: object, fields, secretPaths }).map(({ path, desired }) => ({
    path,
    value: desired,
  }));
}
