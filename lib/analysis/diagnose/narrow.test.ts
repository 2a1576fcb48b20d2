import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_COMBINATIONS, MAX_TRIALS, narrow } from './narrow.ts';

const seeded = { seed: 3, numRuns: 200 };
const changesOf = (count) =>
  Array.from({ length: count }, (_, id) => ({
    id,
    path: ['spec', `group${Math.floor(id / 7)}`, `field${id}`],
  }));
const ids = (changes) => changes.map(({ id }) => id);
const ascending = (numbers) => numbers.toSorted((a, b) => a - b);
const picks = (minLength, maxLength) =>
  fc
    .integer({ min: minLength, max: 300 })
    .chain((count) =>
      fc.tuple(
        fc.constant(count),
        fc.uniqueArray(fc.nat(count - 1), { minLength, maxLength: Math.min(count, maxLength) }),
      ),
    );

/** A cut leaves at most two thirds, each cut costs two trials, and a refused change is tried again twice. */
const bound = (refused, count) => refused * ((2 * Math.log(count)) / Math.log(1.5) + 2);

/** A server that refuses `immutable` changes, and half of a pair. */
async function narrowAgainst(count, immutable, pairs = []) {
  let trials = 0;
  const result = await narrow(changesOf(count), 'immutable', async (kept) => {
    trials += 1;
    const has = (id) => ids([...kept]).includes(id);
    if (immutable.some(has)) return 'immutable';
    return pairs.some(([a, b]) => has(a) !== has(b)) ? 'invalid' : 'accepted';
  });
  return { ...result, trials };
}

test('it finds exactly the culprits, in a number of trials of the order of k log n', async () => {
  await fc.assert(
    fc.asyncProperty(picks(1, 8), async ([count, immutable]) => {
      const { culprits, refused, trials, exact } = await narrowAgainst(count, immutable);
      expect(ids(culprits)).toEqual(ascending(immutable));
      expect(refused).toEqual(culprits);
      expect(exact).toBe(true);
      expect(trials).toBeLessThanOrEqual(bound(immutable.length, count));
    }),
    seeded,
  );
});

test("a culprit's companion goes back with it but is not blamed, and harmless pairs stay", async () => {
  await fc.assert(
    fc.asyncProperty(picks(6, 6), async ([count, [culprit, companion, a, b, c, d]]) => {
      const pairs = [
        [culprit, companion],
        [a, b],
        [c, d],
      ];
      const { culprits, refused, trials } = await narrowAgainst(count, [culprit], pairs);
      expect(ids(culprits)).toEqual([culprit]);
      expect(ids(refused)).toEqual(ascending([culprit, companion]));
      expect(trials).toBeLessThanOrEqual(bound(6, count) + MAX_COMBINATIONS);
    }),
    seeded,
  );
});

test('two fields that are valid only together, and then immutable, are both culprits', async () => {
  const changes = changesOf(20);
  const { culprits } = await narrow(changes, 'immutable', async (kept) => {
    if (kept.has(changes[2]) !== kept.has(changes[15])) return 'invalid';
    return kept.has(changes[2]) || kept.has(changes[9]) ? 'immutable' : 'accepted';
  });
  expect(ids(culprits)).toEqual([2, 9, 15]);
});

test('a change that only waits for another is not blamed', async () => {
  const changes = changesOf(3);
  const { culprits } = await narrow(changes, 'immutable', async (kept) =>
    kept.has(changes[1]) || (kept.has(changes[0]) && !kept.has(changes[2])) ? 'immutable' : 'accepted',
  );
  expect(ids(culprits)).toEqual([1]);
});

test('with very many culprits it stops at the limit, misses none and says that it is not exact', async () => {
  const all = ids(changesOf(1000));
  const { culprits, trials, exact } = await narrowAgainst(1000, all);
  expect(trials).toBe(MAX_TRIALS);
  expect(exact).toBe(false);
  expect(ids(culprits)).toEqual(all);
});
