import type { JsonObject } from '#lib/base/kube/json.ts';
import { until } from '../until.ts';
import type { Kube } from './kube.ts';

/** Serves a namespaced kind whose schema takes anything. `version` gives at least its `name`. */
export async function installKind(
  kube: Kube,
  group: string,
  kind: string,
  version: JsonObject,
): Promise<void> {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ served: true, storage: true, schema, ...version }];
  await kube.apply({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  });
  await until(`${kind} to be served`, () => kube.list(kind, null));
}
