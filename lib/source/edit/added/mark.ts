import type { Json } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { getAt, setAt } from '#lib/base/kube/path.ts';

/** The annotation by which a later step finds what an earlier one added. */
export const ADDED_AS = 'thaw/added-as';

const MARK = ['metadata', 'annotations', ADDED_AS];

export function marked(object: KubeObject, name: string): KubeObject {
  return setAt(object, MARK, name);
}

export function isMarked(object: Json | undefined, name: string): boolean {
  return getAt(object, MARK) === name;
}

export function stemOf(name: string): string {
  return `thaw-${name.replace(/^thaw-/, '').replaceAll(/[^\w.-]/g, '-')}`;
}

/** The file of transformers that keeps a kustomization's prefix and labels off the added objects. */
export function verbatimFileOf(name: string): string {
  return `${stemOf(name)}-verbatim.yaml`;
}
