import { expect, test } from 'vitest';
import { application, createFixture } from '#lib/owners/workspaces/fixture.ts';
import { chart, configMap, inDirectory } from './fixture.ts';

async function render(files, source = {}) {
  const fixture = await createFixture();
  const repository = await fixture.repository(inDirectory('app', files));
  const { url, first } = repository;
  await repository.git('update-index', '--add', '--cacheinfo', `160000,${first},app/shared`);
  await repository.git('commit', '--message=Add a submodule');
  return fixture.snapshot(application({ repoURL: url, path: 'app', ...source })).render();
}

test.each([
  ['a source path', {}, { path: 'app/shared/web' }],
  ['a Kustomize base', { 'kustomization.yaml': 'resources: [shared]\n' }, {}],
  ['a values file', chart('web'), { helm: { valueFiles: ['shared/a.yaml'], ignoreMissingValueFiles: true } }],
  [
    'a glob of values files',
    chart('web'),
    { helm: { valueFiles: ['**/prod.yaml'], ignoreMissingValueFiles: true } },
  ],
  ["a chart's files", chart('web', '1.0.0', { 'templates/a.yaml': '# {{ .Files.Get "shared/a" }}' }), {}],
])('%s in a submodule is named, and not rendered as empty', async (_name, files, source) => {
  await expect(render(files, source)).rejects.toThrow('app/shared is a Git submodule');
});

test('a directory that recurses into a submodule is known to be incomplete', async () => {
  expect(await render({ 'a.yaml': configMap('a') }, { directory: { recurse: true } })).toMatchObject({
    partial: true,
    notes: [expect.stringContaining('app/shared is a Git submodule')],
  });
});
