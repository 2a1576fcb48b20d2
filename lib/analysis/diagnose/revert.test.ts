import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { setAt } from '#lib/base/kube/path.ts';
import { NO_SCHEMA } from '#lib/clients/cluster/schema.ts';
import { fieldOf, listChanges } from './changes.ts';
import { revert } from './revert.ts';

const KEYED = { ...NO_SCHEMA, listKeys: ['name'], at: () => KEYED };
const name = fc.constantFrom('a', 'b', 'c', 'd');
const { map } = fc.letrec((tie) => ({
  map: fc.dictionary(fc.constantFrom('x', 'y', 'z'), tie('value'), { noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.nat(2),
    tie('map'),
    fc.uniqueArray(
      fc.tuple(name, tie('map')).map(([id, rest]) => ({ name: id, ...rest })),
      { selector: (item) => item.name, maxLength: 4 },
    ),
  ),
}));
const schema = fc.constantFrom(NO_SCHEMA, KEYED);
const seeded = { seed: 3, numRuns: 400 };
const changesOf = (live, desired, using = KEYED) => listChanges({ live, desired, applied: live }, using);

test('putting every change back gives the live object', async () => {
  await fc.assert(
    fc.property(map, map, schema, (live, desired, using) => {
      expect(revert(desired, changesOf(live, desired, using)).object).toEqual(live);
    }),
    seeded,
  );
});

test('the assignments for any of the changes, applied in order, give the object that was tried', async () => {
  await fc.assert(
    fc.property(map, map, schema, fc.nat(), (live, desired, using, bits) => {
      const some = changesOf(live, desired, using).filter((_, index) => (bits >> (index % 31)) & 1);
      const { object, assignments } = revert(desired, some);
      expect(assignments.reduce((root, { path, value }) => setAt(root, path, value), desired)).toEqual(
        object,
      );
    }),
    seeded,
  );
});

test('a path indexes the desired list, or the live one for a removed item', () => {
  const live = { env: [{ name: 'a' }, { name: 'b' }, { name: 'c', value: '1' }] };
  const desired = { env: [{ name: 'c', value: '2' }] };
  expect(changesOf(live, desired).map(fieldOf)).toEqual([
    { path: 'env[0].value', live: '1', desired: '2' },
    { path: 'env[0]', live: { name: 'a' }, desired: null },
    { path: 'env[1]', live: { name: 'b' }, desired: null },
  ]);
});

test('a new map goes back as one removal', () => {
  const desired = { spec: { source: { kind: 'a', name: 'b' } } };
  expect(revert(desired, changesOf({ spec: {} }, desired)).assignments).toEqual([
    { path: ['spec', 'source'] },
  ]);
});

test('what the applier never sent is not removed', () => {
  const sides = { live: { a: 1, defaulted: 2, gone: 3 }, desired: { a: 1 }, applied: { a: 1, gone: 3 } };
  expect(listChanges(sides, NO_SCHEMA).map(fieldOf)).toEqual([{ path: 'gone', live: 3, desired: null }]);
});
