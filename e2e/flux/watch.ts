import type { KubeObject } from '#lib/base/kube/object.ts';
import type { Kube } from '../lab/index.ts';
import { FLUX_NAMESPACE } from './index.ts';

/** Shows `visit` every version of a Kustomization, the short-lived ones too, until it answers true. */
export async function watchKustomization(
  kube: Kube,
  name: string,
  visit: (object: KubeObject) => Promise<boolean>,
): Promise<void> {
  const path = `/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/${FLUX_NAMESPACE}/kustomizations`;
  const stopper = new AbortController();
  try {
    for await (const { object } of kube.watch<KubeObject>(path, stopper.signal)) {
      if (!stopper.signal.aborted && object.metadata.name === name && (await visit(object))) stopper.abort();
    }
  } catch (error) {
    if (!stopper.signal.aborted) throw error;
  }
}
