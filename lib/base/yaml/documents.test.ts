import { expect, it } from 'vitest';
import { assignYaml } from './assign.ts';
import { parseDocuments, parseValue } from './documents.ts';
import { parseObjects } from './objects.ts';

it.each([
  ['0644', 420],
  ['0x1F', 31],
  ['1_000', 1000],
  ['1e3', 1000],
  ['on', true],
  ['No', false],
  ['~', null],
  ['2026-01-02', '2026-01-02'],
  ['12:30', '12:30'],
  ['1.2.3', '1.2.3'],
  ['"0644"', '0644'],
  ['!!str 1', '1'],
])('reads %s as Kubernetes does', (text, value) => {
  expect(parseValue(`a: ${text}`, 'file')).toEqual({ a: value });
});

it('takes any indentation inside brackets and quotes, and can edit such a file', () => {
  const text = 'a:\n  args: [\n  "x",\n  y1\n]\n  note: "two\nlines"\n  b: 1\n';
  expect(parseValue(text, 'file')).toEqual({ a: { args: ['x', 'y1'], note: 'two lines', b: 1 } });
  expect(assignYaml(text, [{ path: ['a', 'b'], value: 2 }])).toBe(text.replace('b: 1', 'b: 2'));
});

it('gives each document its own value or error, and skips empty ones', () => {
  expect(
    parseDocuments('\uFEFF---\r\n# none\r\n---\r\na: 1\r\n---\r\na: 1\r\n\tb: 2\r\n---\r\nc: 3'),
  ).toEqual([
    { index: 1, line: 4, value: { a: 1 } },
    { index: 2, line: expect.any(Number), error: expect.any(String) },
    { index: 3, line: 9, value: { c: 3 } },
  ]);
});

it('keeps a key named __proto__ as data', () => {
  expect(Object.keys(parseValue('__proto__: { a: 1 }', 'file'))).toEqual(['__proto__']);
});

it.each([
  ['[', /deeper than 200/],
  ['- ', /deeper than 200/],
])('refuses %j nested without end', (opener, message) => {
  expect(() => parseDocuments(opener.repeat(100_000))).toThrow(message);
});

it('refuses aliases that multiply', () => {
  const levels = Array.from(
    { length: 12 },
    (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level},`.repeat(9)}]`,
  );
  expect(parseDocuments(`l0: &l0 x\n${levels.join('\n')}`)[0].error).toMatch(/Aliases expand/);
});

it('flattens lists of objects, each with its line', () => {
  const object = '{ apiVersion: v1, kind: ConfigMap, metadata: { name: a } }';
  const { objects, errors } = parseObjects(
    `kind: List\nitems:\n  - ${object}\n  - { kind: Secret }\n---\n[${object}]\n`,
  );
  expect(objects).toMatchObject([
    { line: 3, document: 0, path: ['items', 0] },
    { line: 6, document: 1, path: [0] },
  ]);
  expect(errors).toMatchObject([{ line: 4, message: expect.stringContaining('apiVersion, metadata') }]);
});
