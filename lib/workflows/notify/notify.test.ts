import { createHmac } from 'node:crypto';
import { afterAll, expect, test } from 'vitest';
import { startReceiver } from '#e2e/triage/receiver.ts';
import { startApi } from '#lib/server/api/fixture.ts';
import { act, THAW } from '#lib/store/audit/act.ts';
import { seedIncidents } from '#lib/workflows/triage/fixture.ts';
import { openChannels } from './channels.ts';
import { sendAlerts } from './deliver.ts';

const receiver = await startReceiver();
const env = {
  CHAT: `${receiver.url}/T0KEN-chat`,
  PAGER: `${receiver.url}/T0KEN-pager`,
  SECRET: 'the-signing-secret',
};
const alerts = [
  { name: 'chat', type: 'slack', urlEnv: 'CHAT', teams: ['payments'], groupSeconds: 3600 },
  { name: 'pager', type: 'webhook', urlEnv: 'PAGER', secretEnv: 'SECRET', teams: ['search'] },
];
const api = await startApi({ settings: { alerts } });
afterAll(() => Promise.all([api.stop(), receiver.stop()]));
const { runtime } = api;
const { db } = runtime;

/** With channels opened afresh, as after a restart. */
async function send(name) {
  await sendAlerts(runtime, openChannels(runtime.settings, env), name);
  return receiver.requests.splice(0);
}
const passTime = () => db.alertChannel.updateMany({ data: { quietUntil: new Date(0) } });

test("an alert goes to its team's channel only, and users' text stays text", async () => {
  await seedIncidents(runtime, [{ id: 'web', kind: '`<!channel>\n*&' }]);
  expect(await send('pager')).toEqual([]);
  expect(JSON.parse((await send('chat'))[0].body).text).toBe(
    "*New incident*\n• `web` on `prod` · `'&lt;!channel&gt; *&amp; payments/web` · `spec.selector.matchLabels.tier` · <http://localhost:3000/incidents/web|Incident>",
  );
});

test('a storm waits out the quiet time, and is one short message', async () => {
  await seedIncidents(
    runtime,
    Array.from({ length: 40 }, (_, index) => ({ id: `storm-${index}` })),
  );
  expect(await send('chat')).toEqual([]);
  await passTime();
  expect(JSON.parse((await send('chat'))[0].body).text).toMatch(
    /^\*40 new incidents\*\n(•.*\n){5}.*and 35 more>$/,
  );
  expect(await db.alert.count()).toBe(0);
});

test('a refused delivery shows on the connections page, and comes again, signed, under the same id', async () => {
  const [incident] = await seedIncidents(runtime, [{ id: 'indexer', namespace: 'search' }]);
  receiver.answers.push(429);
  const [refused] = await send('pager');
  const connection = await db.connection.findUnique({ where: { id: 'alerts/pager' } });
  expect(connection).toMatchObject({ state: 'failed', detail: expect.stringContaining('answered 429') });
  expect(JSON.stringify([connection, await db.alert.findMany({ omit: { id: true } })])).not.toMatch(
    /T0KEN|signing-secret/,
  );

  await act(runtime, THAW, async (current) => {
    for (const action of [
      'pull-request.opened',
      'plan.proven',
      'plan.verification-failed',
      'incident.resolved',
    ])
      current.record({ action, incident, text: action });
  });
  await passTime();
  const [{ body, headers }] = await send('pager');
  expect(body).toBe(refused.body);
  expect(headers['x-thaw-signature']).toBe(
    `sha256=${createHmac('sha256', env.SECRET)
      .update(`${String(headers['x-thaw-timestamp'])}.${body}`)
      .digest('hex')}`,
  );
  await passTime();
  expect(JSON.parse((await send('pager'))[0].body).alerts.map(({ event }) => event)).toEqual([
    'pull-request',
    'verification-failed',
    'resolved',
  ]);
});

test.each([
  [{ CHAT: undefined }, /chat has no address. Set CHAT/],
  [{ SECRET: '' }, /pager has no secret/],
])('a channel that could never deliver stops the start: %o', (change, message) => {
  expect(() => openChannels(runtime.settings, { ...env, ...change })).toThrow(message);
});
