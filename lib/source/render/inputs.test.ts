import { expect, test } from 'vitest';
import { application, createFixture } from '#lib/owners/workspaces/fixture.ts';
import { chart, configMap, inDirectory } from './fixture.ts';

const FILES = {
  'plain/link.yaml': { symlink: '../shared/a.yaml' },
  'shared/a.yaml': configMap('a'),
  ...inDirectory('web', {
    'Chart.yaml':
      'name: web\ndependencies: [{ name: common, repository: "file://../common" }, { name: db, repository: "https://charts.invalid" }]',
  }),
  ...inDirectory('common', chart('common')),
  'overlay/kustomization.yaml': 'resources: [../base]\ntransformers: [patcher.yaml]',
  'overlay/patcher.yaml': 'apiVersion: builtin\nkind: PatchTransformer\npath: patch.yaml',
  'base/kustomization.yaml': 'resources: [removed.yaml]',
};

test.each([
  [
    'a directory',
    { path: 'plain' },
    ['plain/new.yaml', 'shared/a.yaml', 'plain/kustomization.yaml'],
    ['plain/README.md', 'plain/below/a.yaml', 'plain-2/a.yaml'],
  ],
  [
    'a chart',
    { path: 'web', helm: { valueFiles: ['/envs/prod.yaml'] } },
    ['web/templates/new.yaml', 'common/values.yaml', 'envs/prod.yaml'],
    ['envs/dev.yaml', 'shared/a.yaml'],
  ],
  [
    'an overlay',
    { path: 'overlay' },
    ['base/removed.yaml', 'base/kustomization.yaml', 'overlay/patch.yaml', 'overlay/.argocd-source.yaml'],
    ['base/unused.yaml', 'overlay/README.md'],
  ],
])(
  '%s reads the files that it refers to and no others, which takes no render to tell',
  async (_type, source, read, unread) => {
    const fixture = await createFixture();
    const [{ url }, other] = [await fixture.repository(FILES), await fixture.repository({})];
    const snapshot = fixture.snapshot(application({ repoURL: url, ...source }));
    for (const file of read) expect(await snapshot.reads(url, [file]), file).toBe(true);
    expect(await snapshot.reads(url, unread)).toBe(false);
    expect(await snapshot.reads(other.url, read)).toBe(false);
    expect(snapshot.renderCount()).toBe(0);
  },
);
