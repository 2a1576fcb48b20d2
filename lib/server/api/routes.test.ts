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
const VIEWERS_MAY = ['post /explain', 'post /sign-out', 'post /tokens', 'post /tokens/{id}/revoke'];

const FAILURE = 'Deployment.apps "payments-web" is invalid: spec.selector: field is immutable';
/** A valid body, aimed at the payments team, for each route that would refuse `{}`. */
const BODIES = {
  'post /incidents/{id}/plans': { remedy: 'keep-live' },
  'post /owners/{id}/changes': {
    object: { group: 'apps', kind: 'Deployment', namespace: 'payments', name: 'payments-web' },
    path: 'spec.replicas',
    value: 2,
  },
  'post /checks/{id}/incidents': { key: 'a' },
  'post /triage': { ids: ['payments-incident'], action: 'acknowledge' },
  'post /reports': { text: FAILURE, source: { name: 'ci', cluster: 'prod', namespace: 'payments' } },
};

const nameOf = ({ method, path }) => `${method} ${path}`;
const named = (routes) => routes.map((route) => [nameOf(route), route]);
const guarded = ROUTES.filter(({ role }) => role !== 'anyone');
const changes = guarded.filter(({ method }) => method !== 'get');
const lists = guarded.filter(({ method, path }) => method === 'get' && !path.includes('{id}'));

function call(caller, route, { id = 'none', ...init } = {}) {
  const body = route.method === 'get' ? undefined : JSON.stringify(BODIES[nameOf(route)] ?? {});
  return caller.fetch(route.path.replace('{id}', id), { method: route.method.toUpperCase(), body, ...init });
}

async function answer(caller, route, id?) {
  const response = await call(caller, route, { id });
  return {
    status: response.status,
    text: (await response.text()).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME'),
  };
}

const api = await startApi();
afterAll(() => api.stop());
const { db } = api.runtime;
const viewer = await api.signIn('watcher', ['viewers', 'payments']);
const outsider = await api.signIn('search-dev', ['operators', 'search']);
const teamless = await api.signIn('newcomer', ['operators']);

await seedTeam(api.runtime, 'search', ['payments', 'search-index']);
await seedTeam(api.runtime, 'search-index');
const before = new Map();
for (const route of lists) before.set(route, [await answer(outsider, route), await answer(teamless, route)]);

const insider = await api.signIn('payments-dev', ['operators', 'payments']);
const ids = {
  ...(await seedTeam(api.runtime, 'payments')),
  tokens: (await (await insider.post('/tokens', { name: 'payments-ci' })).json()).id,
};
function idFor({ path }) {
  const id = ids[path.split('/')[1]];
  if (!id) throw new Error(`Seed something for ${path} in fixture-team.ts.`);
  return id;
}
const state = () =>
  Promise.all([
    db.incident.findMany({ orderBy: { id: 'asc' } }),
    db.plan.findMany(),
    db.check.findMany(),
    db.auditEntry.count(),
  ]);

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

describe('a viewer', () => {
  test.each(named(changes.filter((route) => !VIEWERS_MAY.includes(nameOf(route)))))(
    'may not %s',
    async (_, route) => {
      const { status, text } = await answer(viewer, route, route.path.includes('{id}') ? idFor(route) : '');
      expect([status, text]).toEqual([403, expect.stringContaining('you have viewer')]);
    },
  );

  test.each(named(guarded.filter(({ method, path }) => method === 'get' && path.includes('{id}'))))(
    'may %s of their own team',
    async (_, route) => {
      const { text } = await answer(viewer, route, idFor(route));
      expect(text).toBe((await answer(api.admin, route, idFor(route))).text);
      expect(text).not.toBe((await answer(viewer, route)).text);
    },
  );
});

describe("another team's operator", () => {
  test.each(named(lists))("finds no trace of a team's things, not even a count, in %s", async (_, route) => {
    const now = [await answer(outsider, route), await answer(teamless, route)];
    expect(now).toEqual(before.get(route));
    expect(now.map(({ status }) => status)).toEqual([200, 200]);
    expect(now[1].text).not.toContain('search-');
  });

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

  test.each(named(guarded.filter(({ path }) => path.includes('{id}'))))(
    'is answered by %s as if there were no such thing',
    async (_, route) => {
      const missing = await answer(outsider, route);
      expect(missing, 'A 400 means that BODIES lacks this route').toMatchObject({ status: 404 });
      expect(await answer(outsider, route, idFor(route))).toEqual(missing);
      expect(await answer(teamless, route, idFor(route))).toEqual(missing);
    },
  );

  test.each(
    named(changes.filter((route) => !route.path.includes('{id}') && !VIEWERS_MAY.includes(nameOf(route)))),
  )('changes nothing with %s', async (_, route) => {
    const earlier = await state();
    expect((await answer(outsider, route)).status, 'BODIES lacks this route').not.toBe(400);
    expect(await state()).toEqual(earlier);
  });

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
    expect(
      (await outsider.post('/owners/search-app/changes', BODIES['post /owners/{id}/changes'])).status,
    ).toBe(403);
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
