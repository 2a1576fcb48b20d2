import { isJsonObject, type Json } from './json.ts';
import { getAt } from './path.ts';
import { parseQuantity } from './quantity.ts';

/** The server adds defaults, leaves out empty values and respells quantities. */
export function holds(live: Json | undefined, wanted: Json | undefined): boolean {
  if (Array.isArray(wanted)) return wanted.every((item, index) => holds(getAt(live, [index]), item));
  if (isJsonObject(wanted))
    return Object.entries(wanted).every(([key, value]) => holds(getAt(live, [key]), value));
  if (live === undefined || live === null) return !wanted;
  const amount = parseQuantity(wanted);
  return live === wanted || (amount !== null && amount === parseQuantity(live));
}
