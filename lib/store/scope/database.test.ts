import { afterAll, expect, test } from 'vitest';
import { seedTeam } from '#lib/server/api/fixture-team.ts';
import { startApi } from '#lib/server/api/fixture.ts';
import { scoped } from './database.ts';

const api = await startApi();
afterAll(() => api.stop());
for (const team of ['payments', 'search']) await seedTeam(api.runtime, team);
const db = scoped(api.runtime.db, [{ namespace: 'search' }]);

test.each(['auditEntry', 'check', 'connection', 'inboxEntry', 'incident', 'owner', 'plan', 'timelineEvent'])(
  'a query of %s that names no scope has it all the same',
  async (table) => {
    expect(await db[table].count()).toBe((await api.runtime.db[table].count()) / 2);
    expect(await scoped(api.runtime.db, [])[table].findMany()).toEqual([]);
  },
);

test("a query's own conditions hold beside the scope, and cannot widen it", async () => {
  expect(await db.incident.findUnique({ where: { id: 'payments-incident' } })).toBeNull();
  expect(await db.incident.count({ where: { OR: [{ namespace: 'payments' }] } })).toBe(0);
  expect(await db.incident.count({ where: { AND: { name: 'other' } } })).toBe(0);
});

test('a table without a scope cannot be read, and none can be written', async () => {
  await expect(db.session.findMany()).rejects.toThrow(/has no scope/);
  await expect(db.incident.deleteMany()).rejects.toThrow(/has no scope/);
});
