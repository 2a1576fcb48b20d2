import { expect, test } from 'vitest';
import { application, createFixture } from '#lib/owners/workspaces/fixture.ts';
import { configMap } from './fixture.ts';

async function render(files, source = {}) {
  const fixture = await createFixture();
  const { url } = await fixture.repository(files);
  return fixture.snapshot(application({ repoURL: url, path: 'app', ...source })).render();
}

const names = ({ objects }) => objects.map(({ object }) => object.metadata.name);

test('a directory gives its manifests with their files, and passes over what is no manifest', async () => {
  const { objects } = await render({
    'app/a.yaml': `---\n${configMap('a')}---\n---\napiVersion: v1\nkind: Namespace\nmetadata: { name: shop, namespace: x }\n`,
    'app/b.json':
      '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b", "namespace": "other"}}',
    'app/link.yaml': { symlink: '../shared.yaml' },
    'app/values.yaml': 'replicas: {{ broken',
    'app/skipped.yaml': `# +argocd:skip-file-rendering\n${configMap('skipped')}`,
    'app/below/c.yaml': configMap('c'),
    'shared.yaml': configMap('shared'),
  });
  expect(objects.map(({ object, file }) => [object.metadata, file])).toEqual([
    [{ name: 'a', namespace: 'shop' }, 'app/a.yaml'],
    [{ name: 'shop' }, 'app/a.yaml'],
    [{ name: 'b', namespace: 'other' }, 'app/b.json'],
    [{ name: 'shared', namespace: 'shop' }, 'shared.yaml'],
  ]);
});

test('a BOM, CRLF or UTF-16 changes nothing', async () => {
  const saved = (name) => `\uFEFF${configMap(name, '{ k: v }').replaceAll('\n', '\r\n')}`;
  const { objects } = await render({
    'app/a.yaml': saved('a'),
    'app/b.yaml': Buffer.from(saved('b'), 'utf16le'),
  });
  expect(objects.map(({ object }) => object.data)).toEqual([{ k: 'v' }, { k: 'v' }]);
});

test('a star crosses directories, and exclude wins over include', async () => {
  const files = {
    'app/a.yaml': configMap('a'),
    'app/x/b.yaml': configMap('b'),
    'app/x/c.yml': configMap('c'),
    'app/y/z/d.yaml': configMap('d'),
  };
  expect(
    names(await render(files, { directory: { recurse: true, include: '*.yaml', exclude: '{y/*,none}' } })),
  ).toEqual(['a', 'b']);
});

test('hooks are set apart, also those with only a generateName', async () => {
  const job = (metadata) => `---\napiVersion: batch/v1\nkind: Job\nmetadata: { ${metadata} }\n`;
  const migration = job('generateName: migrate-, annotations: { argocd.argoproj.io/hook: PreSync }');
  const { objects } = await render({
    'app/jobs.yaml':
      migration +
      migration +
      job('name: skip, annotations: { argocd.argoproj.io/hook: Skip }') +
      job('name: test, annotations: { helm.sh/hook: test }') +
      job('name: plain'),
  });
  expect(objects.map(({ object, role }) => `${object.metadata.name} ${role}`)).toEqual([
    'migrate- hook',
    'migrate- hook',
    // Argo CD does not prune it either, so it stays in the render, and its apply mode sends nothing.
    'skip applied',
    'plain applied',
  ]);
});

test('broken YAML names its file and line, and a missing path its commit', async () => {
  await expect(render({ 'app/a.yaml': `${configMap('a')}x: y: z\n` })).rejects.toThrow(
    /^app\/a.yaml, line 6: /,
  );
  await expect(render({ 'other/a.yaml': '' })).rejects.toThrow(/has no directory app at [\da-f]{7}/);
});

test('a path or symlink that leaves the repository is refused', async () => {
  await expect(render({ 'app/a.yaml': { symlink: '../../a.yaml' } })).rejects.toThrow(
    /outside the repository/,
  );
  await expect(render({ 'app/a.yaml': '' }, { path: '../app' })).rejects.toThrow(/outside the repository/);
});

test('Jsonnet and plugins are named, and the manifests beside Jsonnet still count', async () => {
  await expect(render({ 'app/main.jsonnet': '{}' })).rejects.toThrow('app/main.jsonnet is Jsonnet');
  await expect(render({ 'app/a.yaml': configMap('a') }, { plugin: { name: 'vault' } })).rejects.toThrow(
    'the plugin vault',
  );
  const mixed = await render({ 'app/main.jsonnet': '{}', 'app/a.yaml': configMap('a') });
  expect([names(mixed), mixed.partial]).toEqual([['a'], true]);
});
