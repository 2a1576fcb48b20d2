import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { textAt } from '#lib/base/kube/read.ts';
import { parseObjects } from '#lib/base/yaml/objects.ts';

/** What the Flux CLI builds from a checkout. It reads no cluster, so `substituteFrom` adds nothing. */
export async function fluxBuild(kustomization: KubeObject, checkout: string): Promise<KubeObject[]> {
  const dir = await mkdtemp(join(tmpdir(), 'thaw-flux-build-'));
  const { apiVersion, kind, metadata, spec } = kustomization;
  const { name, namespace = 'flux-system' } = metadata;
  const file = join(dir, 'kustomization.json');
  const path = join(checkout, textAt(spec, 'path') ?? '');
  try {
    await writeFile(file, JSON.stringify({ apiVersion, kind, metadata: { name, namespace }, spec }));
    const { stdout } =
      await execa`flux build kustomization ${name} --namespace ${namespace} --dry-run --kustomization-file ${file} --path ${path}`;
    return parseObjects(stdout).objects.map(({ object }) => object);
  } finally {
    await rm(dir, { recursive: true });
  }
}
