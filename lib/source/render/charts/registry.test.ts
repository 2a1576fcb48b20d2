import { expect, test } from 'vitest';
import { pullChart } from './registry.ts';

/** Whether the token service that the registry names is sent the credential. Nothing is requested. */
async function getsCredential(host, realm) {
  let sent;
  const download = async (url, headersFor) => {
    if (url.pathname === '/token') sent = await headersFor(url);
    const headers = new Headers({ 'www-authenticate': `Bearer realm="${realm}/token"` });
    return { status: 401, ok: false, url: url.href, headers };
  };
  const credential = { username: 'thaw', password: 'word' };
  await expect(
    pullChart(download, `https://${host}`, new URL(`oci://${host}/web`), '1.0.0', credential),
  ).rejects.toThrow(/needs credentials/);
  return 'authorization' in sent;
}

test.each([
  ['registry.example.com', 'https://registry.example.com', true],
  ['registry.example.com', 'https://auth.example.com', true],
  ['registry.a.co.uk', 'https://auth.a.co.uk', true],
  ['a.co.uk', 'https://b.co.uk', false],
  ['a.herokuapp.com', 'https://b.herokuapp.com', false],
  ['registry.example.com', 'http://auth.example.com', false],
  ['registry.example.com', 'https://registry.example.com:8443', false],
  ['192.0.2.1', 'https://198.51.2.1', false],
])(
  "a registry's credential goes only to a token service of its own: %s, %s",
  async (host, realm, expected) => {
    expect(await getsCredential(host, realm)).toBe(expected);
  },
);
