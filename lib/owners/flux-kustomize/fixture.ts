import type { JsonObject } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import type { TestFiles } from '#lib/clients/git/fixture.ts';
import { createFixture, type Fixture } from '../workspaces/fixture.ts';
import { markerKey } from './markers.ts';

const namespace = 'flux-system';

/** Deploys the folder `app` to `shop`. `parent` names the Kustomization that applies it. */
export function kustomization(spec: JsonObject = {}, name = 'web', parent?: string): KubeObject {
  const labels = parent && { [markerKey('name')]: parent, [markerKey('namespace')]: namespace };
  return {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name, namespace, ...(labels && { labels }) },
    spec: {
      interval: '10m',
      prune: true,
      path: './app',
      targetNamespace: 'shop',
      sourceRef: { kind: 'GitRepository', name: 'platform' },
      ...spec,
    },
  };
}

export function source(spec: JsonObject, kind = 'GitRepository'): KubeObject {
  return { apiVersion: 'source.toolkit.fluxcd.io/v1', kind, metadata: { name: 'platform', namespace }, spec };
}

export function holder(
  kind: 'ConfigMap' | 'Secret',
  name: string,
  values: Record<string, string>,
): KubeObject {
  const entries = Object.entries(values).map(
    ([key, value]) => [key, kind === 'Secret' ? btoa(value) : value] as const,
  );
  return { apiVersion: 'v1', kind, metadata: { name, namespace }, data: Object.fromEntries(entries) };
}

/** A repository, its GitRepository, and the Kustomization `root`, which applies the folder `cluster`. */
export async function fluxScene(
  files: TestFiles,
  sourceSpec: JsonObject = {},
): Promise<Fixture & { repo: Awaited<ReturnType<Fixture['repository']>> }> {
  const fixture = await createFixture();
  const repo = await fixture.repository(files);
  fixture.objects.push(
    source({ url: repo.url, ref: { branch: 'main' }, ...sourceSpec }),
    kustomization({ path: './cluster', targetNamespace: namespace }, 'root'),
  );
  return { ...fixture, repo };
}
