import { afterAll, describe, expect, test } from 'vitest';
import { seedTeam } from './fixture-team.ts';
import { startApi } from './fixture.ts';
import { ROUTES } from './routes/index.ts';

const OPEN = [
  'get /sign-in',
  'get /sign-in/callback',
  'get /sign-in/oidc',
  'post /sign-in',
  'post /webhooks',
];

const nameOf = ({ method, path }) => `${method} ${path}`;
const named = (routes) => routes.map((route) => [nameOf(route), route]);
const guarded = ROUTES.filter(({ role }) => role !== 'anyone');
const changes = guarded.filter(({ method }) => method !== 'get');

function call(caller, route, { id = 'none', ...init } = {}) {
  const body = route.method === 'get' ? undefined : '{}';
  return caller.fetch(route.path.replace('{id}', id), { method: route.method.toUpperCase(), body, ...init });
}

const api = await startApi();
afterAll(() => api.stop());
const outsider = await api.signIn('search-dev', ['operators', 'search']);

await seedTeam(api.runtime, 'search', ['payments', 'search-index']);
await seedTeam(api.runtime, 'search-index');

const insider = await api.signIn('payments-dev', ['operators', 'payments']);
await seedTeam(api.runtime, 'payments');

describe('a stranger', () => {
  test('is let in by the sign-in and the webhook only, and the OpenAPI document says so', async () => {
    expect(
      ROUTES.filter(({ role }) => role === 'anyone')
        .map(nameOf)
        .sort(),
    ).toEqual(OPEN);
    const { paths } = await api.admin.get('/openapi.json');
    const operations = Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, { security }]) => ({ path, method, security })),
    );
    expect(operations.map(nameOf).sort()).toEqual(ROUTES.map(nameOf).sort());
    expect(
      operations
        .filter(({ security }) => security?.length === 0)
        .map(nameOf)
        .sort(),
    ).toEqual(OPEN);
  });

  test.each(named([...guarded, { method: 'post', path: '/no-such-route' }]))(
    'gets 401 from %s before anything is parsed',
    async (_, route) => {
      const broken = { ...route, path: `${route.path}?limit=many` };
      const body = route.method === 'get' ? undefined : '{';
      for (const headers of [
        {},
        { authorization: 'Bearer thaw_made-up' },
        { cookie: 'thaw_session=made-up' },
      ]) {
        const response = await call(api.withHeaders(headers), broken, { id: '%00', body });
        expect([response.status, response.headers.get('content-type')]).toEqual([
          401,
          'application/problem+json',
        ]);
      }
    },
  );
});

describe("another team's operator", () => {
  test.each(['/incidents', '/owners', '/checks', '/audit', '/audit/export', '/connections'])(
    'sees their own things in %s',
    async (path) => {
      expect(await (await outsider.fetch(path)).text()).toContain('search-index');
    },
  );

  test.each([
    '/incidents?q=payments',
    '/incidents?namespace=payments',
    '/owners?q=payments',
    '/audit?incidentId=payments-incident',
  ])('cannot widen their scope with %s', async (path) => {
    expect([(await outsider.get(path)).total, (await insider.get(path)).total > 0]).toEqual([0, true]);
  });

  test.each(['/incidents', '/triage/facets', '/overview', '/audit', '/audit/export'])(
    'is told by %s that there is no such team',
    async (path) => {
      const filtered = (caller) => caller.fetch(`${path}?team=payments`);
      expect(await (await filtered(outsider)).json()).toMatchObject({
        status: 400,
        detail: expect.stringContaining('no team'),
      });
      expect((await filtered(insider)).status).toBe(200);
    },
  );

  test('is told how many owners of other teams an edit reaches, but not which', async () => {
    const reach = async (caller) => (await caller.get('/plans/search-plan')).steps[0];
    expect(await reach(outsider)).toMatchObject({
      alsoReaches: [expect.stringContaining('search-index')],
      alsoReachesUnseen: 1,
      proof: { checks: [{ title: expect.stringContaining('search-index') }] },
    });
    expect(await reach(api.admin)).toMatchObject({ alsoReaches: { length: 2 }, alsoReachesUnseen: 0 });
  });

  test("cannot try a change to an object that their owner deploys into another team's namespace", async () => {
    const object = { group: 'apps', kind: 'Deployment', namespace: 'payments', name: 'payments-web' };
    const change = { object, path: 'spec.replicas', value: 2 };
    expect((await outsider.post('/owners/search-app/changes', change)).status).toBe(403);
  });
});

test.each(named(changes))('another site cannot make a signed-in browser %s', async (_, route) => {
  for (const origin of ['https://other.example.com', 'http://localhost:3001', 'null']) {
    const response = await call(insider, route, { headers: { origin } });
    expect([response.status, await response.text()]).toEqual([403, expect.stringContaining('own pages')]);
  }
});

test('every reference in the OpenAPI document leads to a schema', async () => {
  const document = await api.admin.get('/openapi.json');
  const references = [...JSON.stringify(document).matchAll(/"#\/components\/schemas\/(\w+)"/g)].map(
    ([, name]) => name,
  );
  expect(references).toContain('Incident');
  expect(Object.keys(document.components.schemas)).toEqual(expect.arrayContaining(references));
});
