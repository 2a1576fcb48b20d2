import { freeName, shortHash } from '#lib/base/kube/names.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import type { Change } from '#lib/source/edit/types.ts';

/** Marks of the tool or chart that made the original, which would be false on a copy. */
const PROVENANCE =
  /^(?:(?:meta\.)?helm\.sh\/|app\.kubernetes\.io\/(?:managed-by|version)$|(?:chart|heritage)$|argocd\.argoproj\.io\/tracking-id$|\w+\.toolkit\.fluxcd\.io\/name(?:space)?$|(?:internal\.)?config\.kubernetes\.io\/)/;

/** A copy of `original` under a name that none of `others` has. */
export function companionOf(original: KubeObject, suffix: string, others: readonly KubeObject[]): KubeObject {
  const { apiVersion, kind, metadata, spec } = original;
  const taken = others.filter((other) => other.kind === kind).map((other) => other.metadata.name);
  const own = (key: 'labels' | 'annotations'): object => {
    const entries = Object.entries(metadata[key] ?? {}).filter(([name]) => !PROVENANCE.test(name));
    return entries.length > 0 ? { [key]: Object.fromEntries(entries) } : {};
  };
  const name = freeName(metadata.name, suffix, taken);
  return {
    apiVersion,
    kind,
    metadata: { name, namespace: metadata.namespace, ...own('labels'), ...own('annotations') },
    spec,
  };
}

/** An addition replaces an earlier one of its name, so namesakes in other namespaces must not share that. */
export function addition(what: 'claim' | 'service', companion: KubeObject): Change {
  const { name, namespace = '' } = companion.metadata;
  return { type: 'add-objects', name: `${what}-${name}-${shortHash(namespace)}`, objects: [companion] };
}
