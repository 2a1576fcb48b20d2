import { afterAll, expect, test } from 'vitest';
import { seedTeam } from '#lib/server/api/fixture-team.ts';
import { ACCESS, startApi } from '#lib/server/api/fixture.ts';

const FAILURE = 'The Deployment "web" is invalid: spec.selector: field is immutable';
const teams = [...ACCESS.teams, { name: 'shop', groups: ['shop'], scope: [{ project: 'shop' }] }];
const api = await startApi({ settings: { teams } });
afterAll(() => api.stop());
await seedTeam(api.runtime, 'shop');
const [payments, search, shop] = await Promise.all(
  teams.map(({ name }) => api.signIn(name, ['operators', name])),
);

async function report(caller, outcome, source, text = FAILURE) {
  const response = await caller.post('/reports', { text, outcome, source: { cluster: 'prod', ...source } });
  return { code: response.status, ...(await response.json()) };
}
const statusesOf = async (caller, name) =>
  (await caller.get('/incidents')).items
    .filter(({ owner }) => owner.name === name)
    .map(({ status }) => status);

test.each([
  ['their own tokens', 'deploy', payments, search],
  ['the admin token', 'release', api.admin, api.admin],
])(
  'two teams use one pipeline name with %s, and a success resolves only its own',
  async (_case, name, first, second) => {
    await report(first, 'failure', { name, namespace: 'payments' });
    await report(second, 'failure', { name, namespace: 'search' });
    await report(second, 'success', { name, namespace: 'search' });
    expect([await statusesOf(payments, name), await statusesOf(search, name)]).toEqual([
      ['open'],
      ['resolved'],
    ]);

    expect(await report(api.admin, 'success', { name })).toMatchObject({
      code: 400,
      detail: expect.stringContaining('namespace'),
    });
    expect((await report(payments, 'success', { name })).incidents).toMatchObject([{ status: 'resolved' }]);
  },
);

test("a pipeline stays one across its team's namespaces, and is resolved only where it failed", async () => {
  const { id } = (await report(payments, 'failure', { name: 'mover', namespace: 'payments' })).incidents[0];
  const moved = await report(payments, 'success', { name: 'mover', namespace: 'payments-eu' });
  expect(moved.incidents).toEqual([]);
  expect(await api.runtime.db.owner.count({ where: { name: 'mover' } })).toBe(1);
  const back = await report(payments, 'success', { name: 'mover', namespace: 'payments' });
  expect(back.incidents).toMatchObject([{ id, status: 'resolved' }]);
});

test("a project's team reports where its Applications deploy, and finds that in its inbox and its history", async () => {
  expect((await report(shop, 'failure', { name: 'migrate' })).code).toBe(200);
  expect([await statusesOf(shop, 'migrate'), await statusesOf(search, 'migrate')]).toEqual([['open'], []]);
  const history = async (caller) => JSON.stringify(await caller.get('/audit?action=report.received'));
  expect(await history(shop)).toContain('migrate');
  expect(await history(search)).not.toContain('migrate');

  await report(api.admin, 'failure', { name: 'migrate' });
  await report(shop, 'success', { name: 'migrate', namespace: 'shop' });
  expect(await statusesOf(shop, 'migrate')).toEqual(['resolved']);
});

const ELSEWHERE = `Resource: "apps/v1, Resource=deployments", GroupVersionKind: "apps/v1, Kind=Deployment"\nName: "web", Namespace: "payments"\nfor: "web.yaml": ${FAILURE}`;

test.each([
  ['a namespace', search, 'search'],
  ['a project', shop, 'shop'],
])(
  "a team with %s cannot report for another's namespace, in the source or in the log",
  async (_case, caller, own) => {
    expect((await report(caller, 'failure', { name: 'stray', namespace: 'payments' })).code).toBe(403);
    expect((await report(caller, 'failure', { name: 'stray', namespace: own }, ELSEWHERE)).code).toBe(403);
    expect(await api.runtime.db.owner.count({ where: { name: 'stray' } })).toBe(0);
  },
);
