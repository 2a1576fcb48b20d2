import { expect, test } from 'vitest';
import { parseQuantity } from './quantity.ts';

test.each([
  ['1Gi', 2 ** 30],
  ['1024Mi', 2 ** 30],
  ['1.5Gi', 1_610_612_736],
  ['700m', 0.7],
  ['.7', 0.7],
  ['2k', 2000],
  ['2e3', 2000],
  ['1E', 1e18],
  [3, 3],
])('%j is %d', (text, amount) => {
  expect(parseQuantity(text)).toBe(amount);
});

test.each(['', 'Gi', '1GB', '1 Gi', '1K', null, true])('%j is no quantity', (text) => {
  expect(parseQuantity(text)).toBeNull();
});
