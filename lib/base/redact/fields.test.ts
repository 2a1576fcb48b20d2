import { expect, test } from 'vitest';
import type { Json } from '#lib/base/kube/json.ts';
import { redactFields } from './fields.ts';
import { MASK } from './mask.ts';

function redact(kind: string, body: object, path: string, live: Json, desired: Json) {
  const object = { apiVersion: 'v1', kind, metadata: { name: 'a' }, ...body };
  const [field] = redactFields({ live: object, desired: object, fields: [{ path, live, desired }] });
  return [field!.live, field!.desired];
}

test("a Secret's values show only whether they are there", () => {
  expect(redact('Secret', {}, 'data["tls.crt"]', 'YQ==', null)).toEqual([MASK, null]);
  expect(redact('Secret', {}, 'stringData', { a: 'x' }, { b: 'y' })).toEqual([{ a: MASK }, { b: MASK }]);
});

test('ordinary values stay readable', () => {
  expect(redact('Secret', {}, 'type', 'Opaque', 'kubernetes.io/tls')).toEqual([
    'Opaque',
    'kubernetes.io/tls',
  ]);
  expect(redact('ConfigMap', {}, 'data.mode', 'a', 'b')).toEqual(['a', 'b']);
  expect(redact('Pod', {}, 'spec.volumes[0].secret.secretName', 'a', 'b')).toEqual(['a', 'b']);
  expect(redact('Pod', {}, 'spec.automountServiceAccountToken', true, false)).toEqual([true, false]);
});

test('an env value is masked when its name is that of a credential', () => {
  const body = { env: [{ name: 'DB_PASSWORD' }, { name: 'MODE' }] };
  expect(redact('Pod', body, 'env[0].value', 'a', 'b')).toEqual([MASK, MASK]);
  expect(redact('Pod', body, 'env[1].value', 'a', 'b')).toEqual(['a', 'b']);
});

test('a new container shows its name and image, and not its command or environment values', () => {
  const container = (value, ...args) => ({ image: 'web:1', env: [{ name: 'DOOR', value }], args });
  expect(redact('Pod', {}, 'spec.containers[0]', null, container('x', 'open', 'sesame'))).toEqual([
    null,
    container(MASK, MASK, MASK),
  ]);
});

test('of a command or an environment value, only the words that change are shown', () => {
  const script = (version) => ['sh', `open sesame --to=${version} now`];
  expect(redact('Pod', {}, 'spec.containers[0].args', script('v1'), script('v2'))[1]).toEqual([
    MASK,
    `${MASK}=v2 ${MASK}`,
  ]);
  expect(redact('Pod', {}, 'env[0].value', 'sesame;a', 'sesame;b')).toEqual([`${MASK};a`, `${MASK};b`]);
});

test.each([
  [(word) => ['mysql', `-p${word}`]],
  [(word) => ['curl', '-u', `bot:${word}`]],
  [(word) => ['redis-cli', '-a', word]],
  [(word) => [`migrate --token ${word}`]],
])('a password that is itself the changed argument is masked: %#', (args) => {
  expect(JSON.stringify(redact('Pod', {}, 'args', args('hunter'), args('sesame')))).not.toMatch(
    /hunter|sesame/,
  );
});
