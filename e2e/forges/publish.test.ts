import { mkdtempDisposable, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { publishPullRequest } from '#lib/clients/forges/publish.ts';
import { type Replica, startReplica } from './replica.ts';
import { startGithub } from './stand-ins/github.ts';

let forge: Awaited<ReturnType<typeof startGithub>>;
let thaw: Replica;

beforeAll(async () => {
  forge = await startGithub('token');
  thaw = await startReplica(forge);
});
afterAll(async () => {
  await thaw[Symbol.asyncDispose]();
  await forge[Symbol.asyncDispose]();
});

const publish = async (replica, fields) =>
  publishPullRequest(replica, {
    repository: replica.url,
    base: 'main',
    baseCommit: await forge.store.repository.tip('main'),
    files: [{ path: 'a.yaml', after: 'a: 1\n' }],
    title: 'Fix',
    body: 'Proof',
    commitMessage: 'Fix',
    requestedBy: null,
    ...fields,
  });

it('signs its commit with the configured SSH key', async () => {
  await using dir = await mkdtempDisposable(join(tmpdir(), 'thaw-key-'));
  const [key, signers] = [join(dir.path, 'key'), join(dir.path, 'signers')];
  await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  await writeFile(signers, `thaw@thaw.invalid ${await readFile(`${key}.pub`, 'utf8')}`);
  await using signer = await startReplica(forge, { pullRequests: { signing: { key } } });

  await publish(signer, { head: 'signed' });

  const verify = ['-c', `gpg.ssh.allowedSignersFile=${signers}`, 'log', '-1', '--format=%G?', 'signed'];
  expect(await forge.store.repository.git(...verify)).toBe('G');
});

it("leaves somebody else's branch of the same name alone", async () => {
  await forge.store.repository.git('branch', 'taken', 'main');
  await expect(publish(thaw, { head: 'taken' })).rejects.toThrow(/somebody else's commits/);
  expect(await forge.store.repository.tip('taken')).toBe(await forge.store.repository.tip('main'));
});

it('closes its own pull request when a forge let an earlier one through at the same moment', async () => {
  await using replica = await startReplica(forge);
  let earlier;
  replica.proxy.intercept = (request, forward) => {
    if (!/^POST .*\/pulls$/.test(request)) return forward();
    // Closed only while the forge looks for a duplicate.
    earlier = forge.store.add({
      head: 'raced',
      base: 'main',
      title: 'Fix',
      body: '',
      author: forge.account,
      closed: true,
    });
    earlier.commit = 'main';
    return forward().finally(() => (earlier.closed = false));
  };
  expect((await publish(replica, { head: 'raced' })).number).toBe(earlier.number);
  expect(forge.store.pulls.filter(({ head }) => head === 'raced').map(({ closed }) => closed)).toEqual([
    false,
    true,
  ]);
});

it.each([
  [
    'a change that the base already has',
    { head: 'empty', files: [{ path: 'gone.yaml', after: null }] },
    /already has this change/,
  ],
  ['the base as its own branch', { head: 'main' }, /never pushes to main/],
  [
    'a repository on no forge',
    { head: 'x', repository: 'https://user:word@other.test/a/b' },
    /hosts https:\/\/other\.test\/a\/b/,
  ],
])('refuses %s', async (_case, fields, message) => {
  await expect(publish(thaw, fields)).rejects.toThrow(message);
});
