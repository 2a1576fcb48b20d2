import { expect, test } from 'vitest';
import type { Json } from '#lib/base/kube/json.ts';
import { MASK } from './credentials.ts';
import { redactFields } from './fields.ts';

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

test('credentials inside a subtree are masked, and their neighbours are not', () => {
  const container = (key: string, user: string) => ({
    env: [
      { name: 'API_KEY', value: key },
      { name: 'DB', value: `postgres://${user}@db/app` },
    ],
    args: ['--token', key, '--verbose'],
  });
  expect(redact('Pod', {}, 'spec.containers[0]', null, container('k', 'app:pw'))).toEqual([
    null,
    container(MASK, MASK),
  ]);
});
