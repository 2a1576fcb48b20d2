import { expect, test } from 'vitest';
import { serve } from '#lib/clients/git/fixture-server.ts';
import { configMap } from '#lib/source/render/fixture.ts';
import { workspaceOver } from '#lib/source/workspace/workspace.ts';
import { application, createFixture } from './fixture.ts';

const object = { group: '', kind: 'ConfigMap', namespace: 'shop', name: 'a' };
const setTier = (value) => ({ type: 'set-fields', object, assignments: [{ path: ['data', 'tier'], value }] });
const manifest = (tier) => configMap('a', `{ tier: ${tier} }`);
const tierOf = async (workspace) => (await workspace.render()).objects[0].data.tier;

async function setUp() {
  const fixture = await createFixture();
  const repository = await fixture.repository({ 'a.yaml': manifest('one') });
  const owner = application({ repoURL: repository.url, path: '.', targetRevision: 'main' });
  return { repository, open: (options) => workspaceOver(fixture.snapshot(owner, 'latest', options)) };
}

test("a fork starts from its parent's edits, and reports only its own", async () => {
  const { repository, open } = await setUp();
  const workspace = open();
  await workspace.apply(setTier('two'));
  const fork = workspace.fork();
  expect(fork.edits()).toEqual([]);
  await fork.apply(setTier('three'));
  const base = { repository: repository.url, branch: 'main', baseCommit: repository.first };
  expect(workspace.edits()).toEqual([
    { ...base, files: [{ path: 'a.yaml', before: manifest('one'), after: manifest('two') }] },
  ]);
  expect(fork.edits()).toEqual([
    { ...base, files: [{ path: 'a.yaml', before: manifest('two'), after: manifest('three') }] },
  ]);
  expect([await tierOf(workspace), await tierOf(fork)]).toEqual(['two', 'three']);
});

test('a push after the first read changes nothing in an open workspace', async () => {
  const { repository, open } = await setUp();
  const workspace = open();
  await workspace.render();
  await repository.commit({ 'a.yaml': manifest('pushed') });
  await workspace.apply(setTier('two'));
  expect(workspace.edits()[0].baseCommit).toBe(repository.first);
});

test('workspaces that are opened with one list of commits see the same tip', async () => {
  const { repository, open } = await setUp();
  const commits = [];
  await open({ commits }).render();
  await repository.commit({ 'a.yaml': manifest('pushed') });
  expect([await tierOf(open({ commits })), await tierOf(open())]).toEqual(['one', 'pushed']);
});

test("a pull request's commit stands in for the branch that it targets, and edits land on its branch", async () => {
  const { repository, open } = await setUp();
  await repository.git('switch', '--create', 'topic');
  const commit = await repository.commit({ 'a.yaml': manifest('proposed') });
  const onto = (replaces) =>
    open({ commits: [{ repository: repository.url, commit, replaces, branch: 'topic' }] });
  const workspace = onto('main');
  expect([await tierOf(workspace), await tierOf(onto('release'))]).toEqual(['proposed', 'one']);
  await workspace.apply(setTier('two'));
  expect(workspace.edits()).toMatchObject([{ branch: 'topic', baseCommit: commit }]);
});

test('a proposed definition reaches no host that the live one does not', async () => {
  const { open } = await setUp();
  const { url, requests } = await serve((_request, response) => response.end());
  for (const source of [
    { repoURL: `${url}/a.git`, path: '.' },
    { repoURL: url, chart: 'web', targetRevision: '1.0.0' },
  ]) {
    await expect(open({ proposed: application(source) }).render()).rejects.toThrow('not an allowed host');
  }
  expect(requests).toEqual([]);
});
