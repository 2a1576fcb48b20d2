import { RUN_HOOKS_LABEL } from '#e2e/lab/client/kube.ts';
import { printObjects } from '#lib/base/yaml/print.ts';
import { helmRelease, inGit } from '#lib/owners/flux-helm/fixture.ts';
import { isReady } from '#lib/owners/flux/conditions.ts';
import {
  DATABASE_CHART,
  DATABASE_RELEASE,
  growVolume,
  guardVolumes,
  installShardedClusters,
} from '../flux-helm/database.ts';
import { type Flux, FLUX_NAMESPACE, kustomization } from '../flux/index.ts';
import { binding, guardBindings, installBindings, WORDINGS } from '../flux/target-group.ts';
import { type Files, type Lab, until } from '../lab/index.ts';
import { selectorLabel } from './scenarios/selector-label.ts';

/** Breaks two Kustomizations and a HelmRelease, which a third Kustomization defines. Their names say when their status is replayed. */
export async function playFlux({ kube, gitea }: Lab, flux: Flux, stack: AsyncDisposableStack): Promise<void> {
  const named = (name: string): string => (flux.isReal ? name : `${name}-replayed`);
  const inFolder = (folder: string, files: Files): Files =>
    Object.fromEntries(
      Object.entries(files).map(([path, text]) => [
        `${folder}/${path}`,
        typeof text === 'string' ? text.replaceAll(selectorLabel.name, folder) : text,
      ]),
    );
  for (const name of ['checkout', 'outlet', 'shards'])
    await kube.apply({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name, labels: { [RUN_HOOKS_LABEL]: 'true' } },
    });
  await Promise.all([installBindings(kube), installShardedClusters(kube)]);
  stack.defer((await guardVolumes(kube, 'shards')).stop);
  stack.defer((await guardBindings(kube, 'checkout', WORDINGS.old)).stop);

  const repo = await gitea.createRepo({ name: 'fleet', webhook: false });
  const owners = Object.entries({ checkout: { force: true }, outlet: {} }).map(([name, spec]) =>
    kustomization(named(name), repo.name, {
      interval: '1m',
      path: `./${name}`,
      targetNamespace: name,
      ...spec,
    }),
  );
  const release = helmRelease(
    { ...inGit(repo.name), targetNamespace: 'shards', ...DATABASE_RELEASE },
    named('shards'),
  );
  const good = await repo.commit(
    {
      'cluster/apps.yaml': printObjects([...owners, release]),
      ...DATABASE_CHART,
      'checkout/binding.yaml': binding('checkout-blue'),
      ...inFolder('outlet', selectorLabel.working),
    },
    { message: 'Deploy checkout, outlet and shards' },
  );
  await flux.follow(repo, '5s');
  await kube.apply(kustomization(named('fleet'), repo.name, { path: './cluster' }));
  await Promise.all(owners.map(({ metadata }) => flux.applied(metadata.name, good)));

  const { kind, metadata } = release;
  await until('the release', async () => isReady(await kube.get(kind, FLUX_NAMESPACE, metadata.name)));
  await growVolume(kube, 'shards');
  await flux.request(kind, metadata.name);
  await repo.commit(
    { 'checkout/binding.yaml': binding('checkout-green') },
    { message: 'Move checkout to the new target group' },
  );
  const { files, message } = selectorLabel.breaking;
  const broken = await repo.commit(inFolder('outlet', files), { message });
  await Promise.all(owners.map(({ metadata }) => flux.failed(metadata.name, broken)));
}
