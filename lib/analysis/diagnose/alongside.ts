import { isDeepStrictEqual } from 'node:util';
import { Problem } from '#lib/base/errors/problem.ts';
import type { Json } from '#lib/base/kube/json.ts';
import { groupOf, type KubeObject, type ObjectRef, refOf, versionOf } from '#lib/base/kube/object.ts';
import { getAt } from '#lib/base/kube/path.ts';
import type { Cluster, Refusal } from '#lib/clients/cluster/types.ts';

// A dry-run sees the cluster as it is, without what the same apply would create first.

const MISSING =
  /(?<kind>\w+) "(?<name>[^"]+)" not found|no (?<class>\w+) with name (?<className>\S+) was found/;
const UNDECLARED = /field not declared in schema|unknown field/;

/** The object, of those applied alongside, for want of which a create was refused. */
export function awaitedBy({ message }: Refusal, alongside: readonly KubeObject[]): KubeObject | undefined {
  const said = MISSING.exec(message)?.groups;
  const [word, name] = [(said?.kind ?? said?.class)?.toLowerCase(), said?.name ?? said?.className];
  return alongside.find(
    ({ kind, metadata }) =>
      metadata.name === name && [kind, `${kind}s`].some((one) => one.toLowerCase() === word),
  );
}

/** The CustomResourceDefinition, of those applied alongside, that serves the object's version. */
export function definitionOf(object: KubeObject, alongside: readonly KubeObject[]): KubeObject | undefined {
  return alongside.find(
    (other) =>
      other.kind === 'CustomResourceDefinition' &&
      getAt(other, ['spec', 'group']) === groupOf(object.apiVersion) &&
      getAt(other, ['spec', 'names', 'kind']) === object.kind &&
      getAt(versionIn(other, object), ['served']) === true,
  );
}

/** Whether the object is refused for a field that a schema applied alongside may bring. */
export async function awaitsSchema(
  cluster: Cluster,
  object: KubeObject,
  message: string,
  alongside: readonly KubeObject[],
): Promise<boolean> {
  const next = UNDECLARED.test(message) && definitionOf(object, alongside);
  if (!next) return false;
  const present = await cluster.get(refOf(next));
  const [was, is] = [present, next].map((definition) => getAt(versionIn(definition, object), ['schema']));
  return !isDeepStrictEqual(was, is);
}

/** Whether the object exists in any version. None does of a kind that is not served. */
export function exists(cluster: Cluster, object: ObjectRef): Promise<boolean> {
  return cluster.get(object).then(Boolean, (error: unknown) => {
    if (error instanceof Problem && error.kind === 'not-found') return false;
    throw error;
  });
}

function versionIn(definition: KubeObject | null, { apiVersion }: KubeObject): Json | undefined {
  const versions = getAt(definition, ['spec', 'versions']);
  return Array.isArray(versions)
    ? versions.find((version) => getAt(version, ['name']) === versionOf(apiVersion))
    : undefined;
}
