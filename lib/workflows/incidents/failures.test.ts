import { expect, test } from 'vitest';
import { seenFailures } from './failures.ts';

const stored = (message, object = null) =>
  seenFailures({ type: 'failing', failures: [{ message, object }], inventory: [] }, {});
const denial =
  'admission webhook "guard.example.com" denied the request: it cannot be changed\nfrom tulip to rose';
const ref = (kind) => ({ group: '', kind, namespace: 'shop', name: 'db' });

test.each([
  ['the tool names', denial, ref('Secret')],
  ['the message names', `Secret/shop/db dry-run failed (Forbidden): ${denial}`, null],
])("a webhook's words about a Secret that %s give the cause, and are not kept", (_how, message, object) => {
  const [failure] = stored(message, object);
  expect(failure).toMatchObject({ kind: 'Secret', cause: 'immutable-field' });
  expect(failure.message).toMatch(/guard.example.com" denied the request: \[redacted]$/);
  expect(JSON.stringify(failure)).not.toMatch(/tulip|rose/);
});

test("a webhook's words about any other object are kept", () => {
  expect(stored(denial, ref('ConfigMap'))).toMatchObject([{ message: denial }]);
});
