import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listen } from '#e2e/forges/listen.ts';
import { examineSetup } from './doctor.ts';

async function failuresOf(settings, env = {}) {
  await using dir = await mkdtempDisposable(join(tmpdir(), 'thaw-doctor-'));
  const [THAW_CONFIG, KUBECONFIG] = [join(dir.path, 'thaw.json'), join(dir.path, 'none')];
  await writeFile(THAW_CONFIG, JSON.stringify(settings));
  const checks = await examineSetup({ THAW_CONFIG, KUBECONFIG, ...env });
  const failed = checks.filter(({ name, state }) => state === 'failed' && !name.startsWith('cluster'));
  return failed.map(({ name, detail }) => `${name}: ${detail}`);
}

test('the doctor names what would stop thaw serve from starting', async () => {
  const alerts = [{ name: 'chat', type: 'slack', urlEnv: 'CHAT' }];
  expect(await failuresOf({ alerts }, { THAW_HOST: '0.0.0.0' })).toEqual([
    expect.stringMatching(/^sign-in: .*nobody would have to sign in/),
    expect.stringMatching(/^alerts chat: .*Set CHAT/),
  ]);
});

test('the doctor names an issuer that is no OIDC provider', async () => {
  await using site = await listen(() => new Response('', { status: 404 }));
  expect(await failuresOf({ auth: { oidc: { issuer: site.url, clientId: 'thaw' } } })).toEqual([
    expect.stringMatching(/^sign-in: .*Check auth.oidc.issuer/),
  ]);
});
