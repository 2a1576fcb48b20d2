import { randomUUID } from 'node:crypto';
import { log } from '#lib/base/log/log.ts';
import type { Database } from '#lib/store/db/client.ts';
import { reportConnection } from '#lib/workflows/connections/report.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import type { Channel, Refusal } from './channels.ts';
import type { Delivery } from './types.ts';

const LONGEST_PAUSE_SECONDS = 300;

/** Queues the channels whose alerts have waited long enough. The rows say so, and a lost job loses nothing. */
export async function queueDueAlerts({ db, queue, settings }: Runtime): Promise<void> {
  if (settings.alerts.length === 0) return;
  const due = await db.$queryRaw<{ name: string }[]>`
    SELECT name FROM unnest(${settings.alerts.map(({ name }) => name)}::text[]) name
    LEFT JOIN "AlertChannel" USING (name)
    WHERE coalesce("quietUntil" <= ${new Date()}, true) AND EXISTS (SELECT FROM "Alert" WHERE channel = name)`;
  await queue.add(
    db,
    'send-alerts',
    due.map(({ name }) => name),
  );
}

/** Sends what waits for a channel as one message, then keeps quiet, so that a storm gathers into the next. */
export async function sendAlerts(runtime: Runtime, channels: Channel[], name: string): Promise<void> {
  const { db, environment } = runtime;
  const channel = channels.find((one) => one.name === name);
  if (!channel) return;
  await runtime.exclusively(`alerts ${name}`, async () => {
    const before = await db.alertChannel.findUnique({ where: { name } });
    if (before && before.quietUntil > new Date()) return;
    const delivery = await nextDelivery(db, channel);
    if (!delivery) return;

    const refusal = await channel.post(delivery, environment.url);
    const failures = refusal ? (before?.failures ?? 0) + 1 : 0;
    const isFull = delivery.alerts.length === channel.capacity;
    const quiet = refusal ? pauseAfter(refusal, failures) : isFull ? 0 : channel.groupSeconds;
    const state = { name, failures, quietUntil: new Date(Date.now() + quiet * 1000) };
    await db.$transaction(async (transaction) => {
      if (!refusal) await transaction.alert.deleteMany({ where: { channel: name, delivery: delivery.id } });
      await transaction.alertChannel.upsert({ where: { name }, create: state, update: state });
    });
    await report(db, name, refusal);
  });
}

/** The one that was not accepted, or else a new one. */
async function nextDelivery(db: Database, { name, capacity }: Channel): Promise<Delivery | null> {
  const waiting = await db.alert.findMany({
    where: { channel: name },
    orderBy: { id: 'asc' },
    take: capacity,
  });
  const [oldest] = waiting;
  if (!oldest) return null;
  const rows = waiting.filter(({ delivery }) => delivery === oldest.delivery);
  const id = oldest.delivery ?? randomUUID();
  await db.alert.updateMany({
    where: { id: { in: rows.map((row) => row.id) }, delivery: null },
    data: { delivery: id },
  });
  return { id, alerts: rows.map(({ content }) => content) };
}

function pauseAfter({ retryAfterSeconds }: Refusal, failures: number): number {
  return Math.min(LONGEST_PAUSE_SECONDS, Math.max(retryAfterSeconds, 2 ** (failures - 1)));
}

/** An alert that does not arrive makes no noise, so the connections page has to. */
async function report(db: Database, name: string, refusal: Refusal | null): Promise<void> {
  if (refusal)
    log.warn({ channel: name, reason: refusal.reason }, 'An alert was not delivered and will be sent again');
  await reportConnection(db, {
    id: `alerts/${name}`,
    type: 'alerts',
    name,
    cluster: null,
    state: refusal ? 'failed' : 'ok',
    detail: refusal
      ? `The receiver ${refusal.reason}. Check its address; Thaw keeps the alerts and tries again.`
      : 'The last alert was delivered.',
  });
}
