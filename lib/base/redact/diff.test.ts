import { expect, test } from 'vitest';
import { redactedDiff } from './diff.ts';

const added = (path: string, after: string) => redactedDiff([{ path, before: null, after }]).diff;
const edited = (before, after) =>
  redactedDiff([{ path: 'a.yaml', before, after }])
    .diff.split('\n')
    .slice(3, -1);

test('a changed Secret value shows as a changed line, without its neighbours', () => {
  const secret = (value: string) => `data:\n  a: b25l\n  b: ${value}\nkind: Secret\n`;
  expect(edited(secret('dHdv'), secret('c2l4'))).toEqual([
    '@@ -3,2 +3,2 @@',
    '-  b: [redacted]',
    '+  b: [redacted]',
    ' kind: Secret',
  ]);
});

test('the context ends before the first line with a value', () => {
  const values = (size) => `unlock: hunter2\ndisk:\n  size: ${size}\nbundle:\n  a: hunter3\n`;
  expect(edited(values(2), values(1))).toEqual([
    '@@ -2,3 +2,3 @@',
    ' disk:',
    '-  size: 2',
    '+  size: 1',
    ' bundle:',
  ]);
});

test('an edited flow-style line keeps its keys and what changes', () => {
  const line = (tier) =>
    `- { name: web, tier: ${tier}, args: [open, "sesame street"], "door": x } # pin 1234\n`;
  expect(edited(line('a'), line('b'))[2]).toBe(
    '+- { name: web, tier: b, args: [[redacted], "[redacted]"], "door": [redacted] } # [redacted]',
  );
});

test('a container that an edit removes does not show its command or environment', () => {
  const sidecar = '- name: side\n  args: [open, sesame]\n  env:\n  - name: DOOR\n    value: hunter\n';
  const lines = edited(`containers:\n${sidecar}`, 'containers:\n').join('\n');
  expect(lines).toContain('-- name: side');
  expect(lines).not.toMatch(/sesame|hunter/);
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
  ['arguments in a list', 'a.yaml', 'args:\n  - curl\n  - -u\n  - "bot:hunter"\n'],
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
