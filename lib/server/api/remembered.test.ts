import { afterAll, expect, test } from 'vitest';
import { seedIncidents } from '#lib/workflows/triage/fixture.ts';
import { startApi } from './fixture.ts';

const api = await startApi();
afterAll(() => api.stop());
const { db } = api.runtime;
await seedIncidents(api.runtime, [{ id: 'ledger' }, { id: 'indexer', namespace: 'search' }]);

const inboxOf = async (caller) => (await caller.get('/incidents')).items;

test("one reader's inbox is never the answer to another", async () => {
  const payments = await api.signIn('payments-dev', ['viewers', 'payments']);
  const search = await api.signIn('search-dev', ['viewers', 'search']);
  expect(await inboxOf(payments)).toMatchObject([{ id: 'ledger' }]);
  expect(await inboxOf(search)).toMatchObject([{ id: 'indexer' }]);
});

test('a change shows at once, also when a later transaction has committed before it', async () => {
  await db.$transaction(async (slow) => {
    await slow.incident.update({ where: { id: 'ledger' }, data: { hint: 'slow' } });
    await db.$queryRaw`SELECT pg_current_xact_id()::text`;
    expect(await inboxOf(api.admin)).toMatchObject([{ id: 'ledger', hint: '' }, { id: 'indexer' }]);
  });
  expect(await inboxOf(api.admin)).toMatchObject([{ id: 'ledger', hint: 'slow' }, { id: 'indexer' }]);
});
