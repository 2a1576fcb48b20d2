import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Problem } from '#lib/base/errors/problem.ts';
import { formatPath, getAt, parsePath, setAt } from './path.ts';

const key = fc.oneof(fc.string(), fc.string({ unit: 'binary' }), fc.constantFrom('0', 'a.b/c', '__proto__'));
const keys = fc.array(key, { minLength: 1, maxLength: 5 });
const path = fc.array(fc.oneof(key, fc.nat(99)), { minLength: 1, maxLength: 6 });
const seeded = { seed: 3 };

test('a path is spelt with dots, indexes and quoted keys', () => {
  expect(formatPath(['spec', 'ports', 0, 'port'])).toBe('spec.ports[0].port');
  expect(formatPath(['metadata', 'labels', 'a.b/c'])).toBe('metadata.labels["a.b/c"]');
});

test('any path reads back as it was written', async () => {
  await fc.assert(
    fc.property(path, (segments) => {
      expect(parsePath(formatPath(segments))).toEqual(segments);
    }),
    seeded,
  );
});

test.each(['', '.a', 'a.', 'a..b', 'a[', 'a[-1]', 'a["b]', 'a b', 'a["\\x"]', 'a["\n"]'])(
  '%j is refused as a path, with an example of one',
  (text) => {
    expect(() => parsePath(text)).toThrow(Problem);
    expect(() => parsePath(text)).toThrow(/spec\.ports\[0\]\.port/);
  },
);

test('what is set can be read and removed, and the original stays as it was', async () => {
  await fc.assert(
    fc.property(fc.dictionary(key, fc.jsonValue()), keys, fc.jsonValue(), (root, at, value) => {
      const before = JSON.stringify(root);
      const changed = setAt(root, at, value);
      expect(getAt(changed, at)).toBe(value);
      expect(getAt(setAt(changed, at, undefined), at)).toBeUndefined();
      expect(JSON.stringify(root)).toBe(before);
    }),
    seeded,
  );
});

test('removing a list item closes the gap', () => {
  expect(setAt({ a: [1, 2, 3] }, ['a', 1], undefined)).toEqual({ a: [1, 3] });
});
