import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { giveWay, urgent } from './give-way.ts';

test('other work goes on after urgent work, also when that fails', async () => {
  const order = [];
  async function failAfterThreeTurns() {
    for (let turn = 0; turn < 3; turn += 1) await setImmediate();
    order.push('urgent');
    throw new Error('refused');
  }
  const failing = urgent(failAfterThreeTurns());
  await Promise.all([expect(failing).rejects.toThrow('refused'), giveWay().then(() => order.push('other'))]);
  expect(order).toEqual(['urgent', 'other']);
});

test('urgent work that waits for other work does not wait for ever', async () => {
  await expect(urgent(giveWay().then(() => 'done'))).resolves.toBe('done');
});
