import { applyPatch } from 'diff';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { redactedDiff } from './diff.ts';
import { secretValuesOf } from './known.ts';

const added = (path: string, after: string) => redactedDiff({ path, before: null, after });

test('a changed Secret value shows as a changed line, with its neighbours hidden too', () => {
  const secret = (value: string) => `data:\n  a: b25l\n  b: ${value}\nkind: Secret\n`;
  expect(redactedDiff({ path: 's.yaml', before: secret('dHdv'), after: secret('c2l4') })).toBe(
    [
      'diff --git a/s.yaml b/s.yaml',
      '--- a/s.yaml',
      '+++ b/s.yaml',
      '@@ -1,4 +1,4 @@',
      ' data:',
      '   a: [redacted]',
      '-  b: [redacted]',
      '+  b: [redacted]',
      ' kind: Secret\n',
    ].join('\n'),
  );
});

test.each([
  ['a block scalar', 'a.yaml', 'kind: Secret\r\nstringData:\r\n  conf: |\r\n    hunter: hunter\r\n'],
  ['a file with a byte order mark', 'a.yaml', '\uFEFFdata:\n  a: hunter\nkind: Secret\n'],
  ['flow style', 'a.yaml', '{kind: Secret, data: {a: hunter}}\n'],
  ['indented JSON', 'a.json', JSON.stringify({ kind: 'Secret', data: { a: 'hunter' } }, null, 2)],
  ['a template', 'a.yaml', 'kind: Secret\ndata:\n{{- if .Values.a }}\n  a: hunter\n{{- end }}\n'],
  ['a comment among the data', 'a.yaml', 'kind: Secret\ndata:\n# a: hunter\n  b: hunter\n'],
  ['a generator', 'kustomization.yaml', 'secretGenerator:\n- name: a\n  literals:\n  - A=hunter\n'],
  ['an env file', 'db.env', 'A=hunter\n'],
  ['an env entry', 'a.yaml', 'env:\n- value: hunter\n  name: DB_PASSWORD\n'],
  ['an env entry in flow style', 'a.yaml', 'env: [{ name: TOKEN, value: hunter }]\n'],
  ['chart values', 'values.yaml', 'db:\n  password: >-\n    hunter\n'],
  [
    'a private key',
    'a.yaml',
    'pem: |\n  -----BEGIN PRIVATE KEY-----\n  hunter\n  -----END PRIVATE KEY-----\n',
  ],
])('hides a credential in %s', (_, path, text) => {
  expect(added(path, text)).not.toContain('hunter');
});

test('a ConfigMap after a Secret, and a reference to a Secret, stay readable', () => {
  const rest =
    'kind: ConfigMap\ndata:\n  mode: fast\nenv:\n- name: TOKEN\n  valueFrom:\n    secretKeyRef:\n      name: db\n- name: A\n  value: b';
  expect(added('a.yaml', `kind: Secret\ndata: {}\n---\n${rest}\n`)).toContain(rest.replaceAll('\n', '\n+'));
});

test('without credentials the diff applies', async () => {
  const file = fc.array(fc.constantFrom('a: 1', 'b: 2', '  - c', '')).map((lines) => lines.join('\n'));
  await fc.assert(
    fc.property(file, file, (before, after) => {
      fc.pre(before !== after);
      expect(applyPatch(before, redactedDiff({ path: 'a.yaml', before, after }))).toBe(after);
    }),
    { seed: 1 },
  );
});

test('a value that feeds a Secret under a harmless name is hidden beside an edit', () => {
  const secret = { kind: 'Secret', data: { a: btoa('hunter2') }, stringData: { b: 'one-line\nother-line' } };
  const values = (size) => `unlock: hunter2\nsize: ${size}\nbundle: |\n  other-line\n`;
  const diff = redactedDiff(
    { path: 'values.yaml', before: values(2), after: values(1) },
    secretValuesOf([secret]),
  );
  expect(diff).toContain(' unlock: [redacted]\n-size: 2\n+size: 1\n bundle: |\n   [redacted]\n');
});
