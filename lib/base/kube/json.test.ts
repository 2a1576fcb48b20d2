import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isJsonObject, mergePatch } from './json.ts';

// Few keys, so that a patch and its target meet.
const key = fc.constantFrom('a', 'b', 'c');
const { map } = fc.letrec((tie) => ({
  map: fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  value: fc.oneof({ maxDepth: 3 }, fc.constantFrom(null, 0, '', false), fc.array(fc.option(key)), tie('map')),
}));

function expectMerged(merged, target, patch) {
  for (const name of ['a', 'b', 'c']) {
    if (isJsonObject(patch[name]))
      expectMerged(merged[name], isJsonObject(target[name]) ? target[name] : {}, patch[name]);
    else expect(merged[name]).toEqual(name in patch ? (patch[name] ?? undefined) : target[name]);
  }
}

test('a merge patch sets what it names, removes what it nulls, keeps the rest, and changes neither input', async () => {
  await fc.assert(
    fc.property(map, map, (target, patch) => {
      const inputs = structuredClone([target, patch]);
      const merged = mergePatch(target, patch);
      expectMerged(merged, target, patch);
      expect(mergePatch(merged, patch)).toStrictEqual(merged);
      expect([target, patch]).toStrictEqual(inputs);
    }),
    { seed: 13 },
  );
});
