import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { unique, until, useLab } from '#e2e/lab/index.ts';
import { refOf } from '#lib/base/kube/object.ts';
import { loadClusters } from './clusters.ts';

const { kube, kubeconfig } = useLab();
const clusterOf = (KUBECONFIG) => loadClusters([], { KUBECONFIG }).all[0];
const cluster = clusterOf(kubeconfig);
const CONFIG_MAPS = { group: '', kind: 'ConfigMap' };
const configMap = (name, labels) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, labels } });
let namespace;
beforeAll(async () => void (namespace = await kube.namespace('cluster')));

test('a long list comes in pages, and its items say what they are', async () => {
  await Promise.all(
    Array.from({ length: 251 }, (_, n) =>
      kube.apply(configMap(`page-${n}`, { paged: 'yes' }), { namespace }),
    ),
  );
  const pages = await Array.fromAsync(cluster.pages(CONFIG_MAPS, { namespace, labelSelector: 'paged' }));
  expect(pages.map(({ items }) => items.length)).toEqual([250, 1]);
  expect(pages[1].items[0]).toMatchObject({ apiVersion: 'v1', kind: 'ConfigMap' });

  const lagging = () => cluster.pages(CONFIG_MAPS, { namespace, labelSelector: 'paged', mayLag: true });
  await expect.poll(() => Array.fromAsync(lagging(), ({ items }) => items.length)).toEqual([250, 1]);
});

test('a watch gives changes and deletions, and ends quietly on its signal', async () => {
  const options = { namespace, labelSelector: 'watched' };
  const [{ resourceVersion }] = await Array.fromAsync(cluster.pages(CONFIG_MAPS, options));
  await kube.apply(configMap('w', { watched: 'yes' }), { namespace });
  await kube.delete('ConfigMap', namespace, 'w');
  const stop = new AbortController();
  const seen = [];
  for await (const event of cluster.watch(CONFIG_MAPS, {
    ...options,
    resourceVersion,
    signal: stop.signal,
  })) {
    if (event.object) seen.push(`${event.type} ${event.object.metadata.name}`);
    if (event.type === 'deleted') stop.abort();
  }
  expect(seen).toEqual(['changed w', 'deleted w']);
});

test('a kind is found once its CRD is installed', async () => {
  const type = { group: `${unique('late')}.example.com`, kind: 'Late' };
  await expect(cluster.list(type)).rejects.toMatchObject({ kind: 'not-found' });
  await kube.apply(`
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: { name: lates.${type.group} }
    spec:
      group: ${type.group}
      scope: Cluster
      names: { kind: Late, plural: lates }
      versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]`);
  expect(await until('the new kind', () => cluster.list(type), { timeout: 20_000 })).toEqual([]);
  await kube.delete('CustomResourceDefinition', null, `lates.${type.group}`);
});

test('an account learns its rights, and what it lacks is forbidden', async () => {
  const rules = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }];
  const reader = clusterOf(await kube.kubeconfigWith(rules, { namespace }));
  await expect.poll(() => reader.can('get', CONFIG_MAPS, namespace)).toBe(true);
  expect(await reader.can('patch', CONFIG_MAPS, namespace)).toBe(false);
  expect(await reader.get({ ...CONFIG_MAPS, namespace, name: 'absent' })).toBeNull();
  await expect(reader.list(CONFIG_MAPS)).rejects.toMatchObject({ kind: 'forbidden' });
});

const deployment = (name, metadata, strategy, pod) => `
  apiVersion: apps/v1
  kind: Deployment
  metadata: { name: ${name}, ${metadata} }
  spec:
    paused: true
    replicas: 0
    strategy: ${strategy}
    selector: { matchLabels: { app: a } }
    template: { metadata: { labels: { app: a } }, spec: ${pod} }`;
const service = (name, ports) =>
  `{ apiVersion: v1, kind: Service, metadata: { name: ${name} }, spec: { ports: ${ports} } }`;
const budget = (labels) =>
  `{ apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: { name: b }, spec: { selector: { matchLabels: ${labels} } } }`;

test.each([
  [
    'keyed lists that gain, lose and reorder items',
    deployment(
      'lists',
      '',
      '{}',
      '{ containers: [{ name: a, image: a, args: [x], env: [{ name: A, value: a }, { name: B }, { name: C }] }, { name: b, image: b }] }',
    ),
    deployment(
      'lists',
      '',
      '{}',
      '{ containers: [{ name: c, image: c }, { name: a, image: a2, env: [{ name: C, value: c }, { name: A }] }] }',
    ),
  ],
  [
    'unions that keep only the named keys, and a list of strings that merges',
    deployment(
      'unions',
      'finalizers: [a.io/a, a.io/b], labels: { a: b }',
      '{}',
      '{ containers: [{ name: a, image: a }], volumes: [{ name: v }] }',
    ),
    deployment(
      'unions',
      'finalizers: [a.io/c, a.io/b]',
      '{ type: Recreate }',
      '{ containers: [{ name: a, image: a }], volumes: [{ name: v, secret: { secretName: s } }] }',
    ),
  ],
  ['a renumbered port', service('port', '[{ port: 80 }]'), service('port', '[{ port: 81 }]')],
  [
    'one port for two protocols',
    service('dns', '[{ name: t, port: 53, protocol: TCP }, { name: u, port: 53, protocol: UDP }]'),
    service(
      'dns',
      '[{ name: t, port: 53, protocol: TCP }, { name: u, port: 53, protocol: UDP }, { name: m, port: 90 }]',
    ),
  ],
  ['a map that is replaced whole', budget('{ a: b, c: d }'), budget('{ a: b, e: f }')],
])('a client-side dry-run ends as kubectl apply does: %s', async (_name, before, after) => {
  const kubectl = async (input, ...flags) => {
    const args = [
      'apply',
      '--kubeconfig',
      kubeconfig,
      '-n',
      namespace,
      '--validate=false',
      '-o',
      'json',
      '-f',
      '-',
    ];
    return JSON.parse(
      (await execa('kubectl', [...args, ...flags], { input: JSON.stringify(parse(input)) })).stdout,
    );
  };
  const live = await cluster.get(refOf(await kubectl(before)));
  const { object } = await cluster.dryRunUpdate(parse(after), live, {
    type: 'client-side',
    manager: 'kubectl',
  });
  const essence = ({ spec, metadata: { labels, finalizers } }) => ({ spec, labels, finalizers });
  expect(essence(object)).toEqual(essence(await kubectl(after, '--dry-run=server')));
  expect(essence(object)).not.toEqual(essence(live));
});
