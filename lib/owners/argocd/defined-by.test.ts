import { expect, test } from 'vitest';
import { chart, inDirectory } from '#lib/source/render/fixture.ts';
import { application, createFixture } from '../workspaces/fixture.ts';

const child = application({ repoURL: 'https://git.invalid/web.git', path: '.' });
const manifest = JSON.stringify(child);
const tracked = (name = 'web') => ({
  annotations: { 'argocd.argoproj.io/tracking-id': `root:argoproj.io/Application:argocd/${name}` },
});

async function definitionOf(marks, files = { 'apps/web.yaml': manifest }, status = {}) {
  const fixture = await createFixture();
  const { url } = await fixture.repository(files);
  fixture.objects.push({ ...application({ repoURL: url, path: 'apps' }, 'root'), status });
  return fixture.snapshot({ ...child, metadata: { ...child.metadata, ...marks } }).definition();
}

test.each([
  ['plain', { 'apps/web.yaml': manifest }],
  ['Helm', inDirectory('apps', chart('apps', '1.0.0', { 'templates/web.yaml': manifest }))],
  ['Kustomize', { 'apps/kustomization.yaml': 'resources: [web.yaml]', 'apps/web.yaml': manifest }],
])('a %s parent is found by the tracking annotation', async (_type, files) => {
  expect(await definitionOf(tracked(), files)).toMatchObject({
    parent: { owner: { metadata: { name: 'root' } } },
    object: { name: 'web' },
  });
});

test('the instance label counts only when the parent lists the child', async () => {
  const labels = { 'app.kubernetes.io/instance': 'root' };
  expect(await definitionOf({ labels })).toBeNull();
  expect(
    await definitionOf({ labels }, undefined, { resources: [{ kind: 'Application', name: 'web' }] }),
  ).not.toBeNull();
});

test('an owner is not in Git when its mark was copied, or its parent no longer renders it', async () => {
  expect(await definitionOf(tracked('other'))).toBeNull();
  expect(await definitionOf(tracked(), { 'apps/README.md': '' })).toBeNull();
});
