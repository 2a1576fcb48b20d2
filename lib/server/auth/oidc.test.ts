import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { authSchema } from '#lib/base/config/sections/auth.ts';
import { beginSignIn, finishSignIn } from './oidc.ts';
import { localPath } from './return-address.ts';
import { userOfClaims } from './users.ts';

// A real provider (e2e/auth) never issues a faulty ID token, so this stand-in does.
const [keys, otherKeys] = [0, 1].map(() => generateKeyPairSync('rsa', { modulusLength: 2048 }));
let idToken;
const server = createServer((request, response) => {
  const answers = {
    '/.well-known/openid-configuration': {
      issuer,
      authorization_endpoint: `${issuer}/auth`,
      token_endpoint: `${issuer}/token`,
      jwks_uri: `${issuer}/keys`,
    },
    '/keys': { keys: [keys.publicKey.export({ format: 'jwk' })] },
    '/token': { access_token: 'a', token_type: 'bearer', id_token: idToken },
  };
  response.setHeader('content-type', 'application/json').end(JSON.stringify(answers[request.url]));
}).listen(0, '127.0.0.1');
await once(server, 'listening');
afterAll(() => void server.close());
const issuer = `http://127.0.0.1:${server.address().port}`;
const { oidc } = authSchema.parse({ oidc: { issuer, clientId: 'thaw' } });

async function signIn({ state, key = keys.privateKey, ...claims }) {
  const { attempt } = await beginSignIn(oidc, 'http://localhost/callback');
  const now = Math.floor(Date.now() / 1000);
  const payload = {
    iss: issuer,
    aud: 'thaw',
    sub: 'dev',
    nonce: attempt.nonce,
    iat: now,
    exp: now + 600,
    ...claims,
  };
  const signed = [{ alg: 'RS256' }, payload]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  idToken = `${signed}.${sign('sha256', Buffer.from(signed), key).toString('base64url')}`;
  return finishSignIn(
    oidc,
    new URL(`http://localhost/callback?code=c&state=${state ?? attempt.state}`),
    attempt,
  );
}

test('a sound ID token names the user and their groups', async () => {
  expect(await signIn({ groups: ['operators'] })).toMatchObject({ name: 'dev', groups: ['operators'] });
});

test.each([
  ['issuer', { iss: 'https://other.example.com' }, '"iss"'],
  ['audience', { aud: 'other' }, '"aud"'],
  ['state', { state: 'other' }, '"state"'],
  ['nonce', { nonce: 'other' }, '"nonce"'],
  ['expiry', { exp: 1 }, '"exp"'],
  ['signature', { key: otherKeys.privateKey }, 'signature'],
])('an answer with the wrong %s is refused', async (_, fault, reason) => {
  await expect(signIn(fault)).rejects.toMatchObject({ cause: { message: expect.stringContaining(reason) } });
});

test.each([
  [
    { preferred_username: 'dev', groups: 'one' },
    { name: 'dev', groups: ['one'] },
  ],
  [
    { email: 'dev@example.com', groups: [1, 'a'] },
    { name: 'dev@example.com', groups: ['a'] },
  ],
  [
    { email: 'dev@example.com', email_verified: false },
    { name: 'subject', email: null, groups: [] },
  ],
  [{ preferred_username: 'Thaw' }, { name: 'Thaw@127.0.0.1' }],
  [{ preferred_username: 'de\0v\n' }, { name: 'dev' }],
])('the claims %j give %j', (claims, user) => {
  expect(userOfClaims(oidc, { sub: 'subject', ...claims })).toMatchObject(user);
});

test('a provider beyond loopback needs https', () => {
  const settings = { oidc: { issuer: 'http://localhost.example.com', clientId: 'thaw' } };
  expect(() => authSchema.parse(settings)).toThrow(/https/);
});

test('a return address keeps a local page, and never leads to another site', async () => {
  expect(localPath('/audit?actor=a%20b#top')).toBe('/audit?actor=a%20b#top');
  const pieces = fc.constantFrom(
    '/',
    '\\',
    '.',
    '..',
    '\t',
    '%2e',
    '@',
    'example.com',
    'https:',
    'javascript:',
    'blob:',
    '?',
  );
  const staysLocal = fc.property(fc.array(pieces), (parts) => {
    expect(new URL(localPath(parts.join('')), 'https://thaw.test').origin).toBe('https://thaw.test');
  });
  await fc.assert(staysLocal, { seed: 1, numRuns: 2000, examples: [[['/.//example.com']]] });
});
