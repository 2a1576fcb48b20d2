import { afterAll, beforeAll, expect, test } from 'vitest';
import { repositoryKey } from '#lib/clients/git/url.ts';
import { ownerKey } from '#lib/owners/id.ts';
import { REPOSITORY, seedTeam } from '#lib/server/api/fixture-team.ts';
import { startApi } from '#lib/server/api/fixture.ts';
import { act, THAW } from '#lib/store/audit/act.ts';
import { recordCheck } from './audit.ts';

const api = await startApi();
afterAll(() => api.stop());
const { db, settings } = api.runtime;
const TEAMS = ['payments', 'search'];
const members = await Promise.all(TEAMS.map((team) => api.signIn(team, ['operators', team])));
const owners = [];

beforeAll(async () => {
  for (const team of TEAMS) {
    const where = { id: (await seedTeam(api.runtime, team)).owners };
    const { tool, cluster, kind, namespace, name, ...rest } = await db.owner.findUniqueOrThrow({ where });
    const id = { tool, cluster, kind, namespace, name };
    const repositories = [...rest.repositories, `only-${team}`];
    await db.owner.create({ data: { ...id, ...rest, repositories, id: ownerKey(id) } });
    owners.push(id);
  }
});

let number = 1;
async function createCheck(fields) {
  const seeded = await db.check.findUniqueOrThrow({ where: { id: 'payments-check' } });
  return db.check.create({ data: { ...seeded, id: `check-${++number}`, number, ownerIds: [], ...fields } });
}

const each = (ask) => Promise.all(members.map(ask));
const historyOf = (id) =>
  each(async (member) =>
    (await member.get('/audit')).items
      .filter(({ subject }) => subject === `checks/${id}`)
      .map(({ text }) => text),
  );

test.each([
  ['a shared repository is for neither team', repositoryKey(REPOSITORY), [404, 404]],
  ["one team's repository is for that team", 'only-payments', [200, 404]],
])('a check with no owners yet in %s', async (_case, repository, statuses) => {
  const { id } = await createCheck({ repositories: [repository], state: 'checking' });
  expect(await each(async (member) => (await member.fetch(`/checks/${id}`)).status)).toEqual(statuses);
  expect(await each(async (member) => (await member.post(`/checks/${id}/run`)).status)).toEqual(statuses);
  expect((await historyOf(id)).map(({ length }) => length)).toEqual(
    statuses.map((status) => Number(status === 200)),
  );
  expect((await api.admin.fetch(`/checks/${id}`)).status).toBe(200);
});

test("reporting a pipeline makes no repository a team's own", async () => {
  const repository = 'https://git.example.com/others/apps';
  const source = { name: 'claim', cluster: 'prod', namespace: 'search', repository };
  expect((await members[1].post('/reports', { text: '', outcome: 'success', source })).status).toBe(200);
  const { id } = await createCheck({ repositories: [repositoryKey(repository)] });
  expect((await members[1].fetch(`/checks/${id}`)).status).toBe(404);
});

test('a check of two teams shows each its own part, also in the audit history', async () => {
  const errors = owners.map((owner) => ({ file: null, line: null, owner, message: owner.name }));
  const check = await createCheck({ ownerIds: owners.map(ownerKey), report: { results: [], errors } });
  await act(api.runtime, THAW, (current) =>
    recordCheck(current, settings, check, (theirs) => ({
      action: 'check.unjudged',
      text: theirs.errors.map(({ message }) => message).join(),
    })),
  );
  const parts = [['payments-app'], ['search-app']];
  expect(await each(async (member) => (await member.get(`/checks/${check.id}`)).errors)).toEqual(parts);
  expect(await historyOf(check.id)).toEqual(parts);
});
