import type { Json } from './json.ts';

const QUANTITY = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:[eE]([+-]?\d+)|([KMGTPE])i|([numkMGTPE]))?$/;
const EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** The amount that `1Gi`, `500m` or `2` stands for; null for what is no quantity. */
export function parseQuantity(value: Json | undefined): number | null {
  if (typeof value === 'number') return value;
  const [, digits, exponent, binary, decimal = ''] =
    (typeof value === 'string' && QUANTITY.exec(value)) || [];
  if (digits === undefined) return null;
  if (binary) return Number(digits) * 1024 ** ('KMGTPE'.indexOf(binary) + 1);
  // Read as one literal, so that `100m` and `0.1` round alike.
  return Number(`${digits}e${exponent ?? EXPONENTS[decimal] ?? 0}`);
}
