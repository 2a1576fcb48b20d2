import { execa } from 'execa';
import { parseObjects } from '#lib/base/yaml/objects.ts';
import { type Kube, until } from '../lab/index.ts';

/** Installs the CRDs that the Flux CLI carries, and the namespace `flux-system`. */
export async function installFluxCrds(kube: Kube): Promise<void> {
  const components = '--components=source-controller,kustomize-controller,helm-controller';
  const { stdout } = await execa`flux install --export ${components}`;
  const objects = parseObjects(stdout).objects.map(({ object }) => object);
  await kube.apply(objects.filter(({ kind }) => kind === 'CustomResourceDefinition' || kind === 'Namespace'));
  for (const kind of ['GitRepository', 'Kustomization', 'HelmRelease'])
    await until(`${kind} to be served`, () => kube.list(kind, null));
}
