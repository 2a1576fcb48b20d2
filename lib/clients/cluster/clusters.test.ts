import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { loadClusters } from './clusters.ts';

const dir = mkdtempSync(join(tmpdir(), 'thaw-clusters-'));
afterAll(() => rmSync(dir, { recursive: true }));

const CONFIG_MAPS = { group: '', kind: 'ConfigMap' };
const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', namespace: 'n' } };
const ROUTES = {
  '/apis': {
    groups: ['broken.example.com', 'fine.example.com'].map((name) => ({
      name,
      versions: [{ version: 'v1' }],
    })),
  },
  '/api/v1': { resources: [{ name: 'configmaps', kind: 'ConfigMap', namespaced: true }] },
  '/apis/fine.example.com/v1': { resources: [{ name: 'things', kind: 'Thing', namespaced: false }] },
  '/apis/broken.example.com/v1': 503,
  '/openapi/v3/api/v1': 404,
  '/api/v1/configmaps': { metadata: { resourceVersion: '1' }, items: [] },
  '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews': { status: { allowed: true } },
  '/version': '<html>Sign in</html>',
};

let files = 0;
function kubeconfig(name, server, user = {}) {
  const file = join(dir, `config-${files++}`);
  const config = {
    'current-context': name,
    clusters: [{ name, cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  };
  writeFileSync(file, JSON.stringify(config));
  return file;
}

/** A server that records what it is sent, for what a real one would not show or do. */
async function recorded({ user, ...settings } = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const answer = ROUTES[request.url.split('?')[0]] ?? object;
    if (typeof answer === 'number') response.writeHead(answer).end('no');
    else response.end(typeof answer === 'string' ? answer : JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const KUBECONFIG = kubeconfig('test', `http://127.0.0.1:${server.address().port}`, user);
  return { requests, close, cluster: loadClusters([{ name: 'test', ...settings }], { KUBECONFIG }).all[0] };
}

test('every write but the access review is a dry-run, whatever the names hold', async () => {
  const { cluster, requests } = await recorded();
  const odd = { ...object, metadata: { name: 'a?dryRun=#/b', namespace: 'n#' } };
  await cluster.dryRunUpdate(odd, odd, { type: 'server-side', manager: 'm&dryRun=' });
  await cluster.dryRunUpdate(odd, odd, { type: 'client-side', manager: 'm' });
  await cluster.dryRunCreate(odd);
  await cluster.dryRunPatch({ ...CONFIG_MAPS, ...odd.metadata }, { data: null });
  await cluster.can('patch', CONFIG_MAPS);

  const writes = requests
    .filter(({ method }) => method !== 'GET')
    .map(({ url }) => URL.parse(url, 'http://test'));
  const named = '/api/v1/namespaces/n%23/configmaps/a%3FdryRun%3D%23%2Fb';
  expect(writes.map((url) => [url.pathname, url.searchParams.getAll('dryRun')])).toEqual([
    [named, ['All']],
    [named, ['All']],
    ['/api/v1/namespaces/n%23/configmaps', ['All']],
    [named, ['All']],
    ['/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', []],
  ]);
  await expect(cluster.get({ ...CONFIG_MAPS, namespace: 'n', name: '..' })).rejects.toThrow(/not a name/);
});

test('requests share a connection', async () => {
  const { cluster, requests } = await recorded();
  for (let count = 0; count < 3; count += 1) await cluster.dryRunCreate(object);
  expect(new Set(requests.map(({ socket }) => socket)).size).toBe(1);
});

test('a list does not wait behind the rate limit', async () => {
  const { cluster } = await recorded({ requestsPerSecond: 1 });
  await cluster.resource(CONFIG_MAPS);
  let answered = 0;
  for (let count = 0; count < 60; count += 1)
    cluster.dryRunCreate(object).then(
      () => (answered += 1),
      () => {},
    );
  await expect.poll(() => answered, { timeout: 30_000 }).toBeGreaterThan(0);
  await cluster.list(CONFIG_MAPS);
  expect(answered).toBeLessThan(30);
});

test('a broken aggregated API hides only its own kinds', async () => {
  const { cluster } = await recorded();
  expect((await cluster.resources()).map(({ kind }) => kind)).toEqual(['ConfigMap', 'Thing']);
  await expect(cluster.resource({ group: 'broken.example.com', kind: 'Metric' })).rejects.toMatchObject({
    kind: 'unavailable',
  });
});

test('a credential plugin runs once for requests that start together', async () => {
  const log = join(dir, 'runs');
  const script = `fs.appendFileSync(process.argv[1], 'run'); console.log('{"status":{"token":"t"}}')`;
  const { cluster, requests } = await recorded({
    user: { exec: { command: process.execPath, args: ['-e', script, log] } },
  });
  await Promise.allSettled([cluster.resources(), cluster.version(), cluster.version()]);
  expect(readFileSync(log, 'utf8')).toBe('run');
  expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set(['Bearer t']));
});

test('a server that is gone, or is no API server, is a problem with a next step', async () => {
  const { cluster, close } = await recorded();
  await expect(cluster.version()).rejects.toThrow(/not from a Kubernetes API server\. Check/);
  close();
  await expect(cluster.version()).rejects.toMatchObject({ kind: 'unavailable' });
});

test('without a kubeconfig there is no cluster, and a problem says so', () => {
  for (const env of [{}, { HOME: dir }, { KUBECONFIG: join(dir, 'missing') }]) {
    expect(loadClusters([], env)).toMatchObject({
      all: [],
      problems: [{ message: expect.stringContaining('Point KUBECONFIG') }],
    });
  }
});

test('a broken kubeconfig is named, and not quoted', () => {
  const KUBECONFIG = join(dir, 'broken');
  writeFileSync(KUBECONFIG, 'users:\n- user: {token: hunter2-token\nclusters: [');
  const [{ message }] = loadClusters([], { KUBECONFIG }).problems;
  expect(message).toContain(KUBECONFIG);
  expect(message).not.toContain('hunter2');
});

test('of several kubeconfigs the first wins, and a wrong context costs only its own cluster', () => {
  const servers = [
    ['a', 'https://a.invalid'],
    ['b', 'https://b.invalid'],
    ['a', 'https://late.invalid'],
  ];
  const KUBECONFIG = servers.map(([name, server]) => kubeconfig(name, server)).join(delimiter);
  expect(loadClusters([], { KUBECONFIG }).all).toMatchObject([{ name: 'a', server: 'https://a.invalid' }]);

  const clusters = loadClusters(
    [
      { name: 'eu', context: 'b', namespaces: ['shop'] },
      { name: 'us', context: 'c' },
    ],
    { KUBECONFIG },
  );
  expect(clusters.named('eu')).toMatchObject({ server: 'https://b.invalid', namespaces: ['shop'] });
  expect(clusters.problems).toEqual([
    { name: 'us', message: expect.stringContaining('no usable context "c"') },
  ]);
});
