import { parse } from 'shell-quote';
import { describe, expect, it } from 'vitest';
import { printYaml } from '#lib/base/yaml/print.ts';
import { application } from '#lib/owners/workspaces/fixture.ts';
import { inDirectory, serveCharts } from '#lib/source/render/fixture.ts';
import {
  CHART,
  childOfRoot,
  createScene,
  DEPLOYMENT,
  MANIFEST,
  TIER,
  withTier,
} from '#lib/source/trace/fixture.ts';
import { workspaceOver } from '#lib/source/workspace/workspace.ts';
import { changedLines, HOOK, setting, SYNC_OPTIONS } from './fixture.ts';

const FILE = 'app/web.yaml';
const open = async (files, source?) => workspaceOver((await createScene(files, source)).open());

describe('a directory', () => {
  it('loses one label in a one-line diff', async () => {
    const workspace = await open({ [FILE]: withTier(MANIFEST) });
    await workspace.apply(setting(DEPLOYMENT, { [TIER]: undefined }));
    expect(changedLines(workspace)).toEqual({ [FILE]: ['-tier: front'] });
  });

  it('has its original bytes once an annotation is added and removed', async () => {
    const workspace = await open({ [FILE]: MANIFEST.replaceAll('\n', '\r\n') });
    await workspace.apply(setting(DEPLOYMENT, { [SYNC_OPTIONS]: 'Force=true' }));
    expect(changedLines(workspace)).toEqual({
      [FILE]: ['+annotations:', '+argocd.argoproj.io/sync-options: Force=true'],
    });
    await workspace.apply(setting(DEPLOYMENT, { [SYNC_OPTIONS]: undefined }));
    expect(workspace.edits()).toEqual([]);
  });

  it('keeps the end of each line in a file that mixes CRLF and LF', async () => {
    const mixed = MANIFEST.replace('\n', '\r\n');
    const workspace = await open({ [FILE]: mixed });
    await workspace.apply(setting(DEPLOYMENT, { 'spec.replicas': 2 }));
    expect(workspace.edits()[0].files[0].after).toBe(`${mixed}  replicas: 2\n`);
  });

  it('refuses a file that is not UTF-8 rather than mangle it', async () => {
    const workspace = await open({ [FILE]: Buffer.from(`\uFEFF${MANIFEST}`, 'utf16le') });
    expect((await workspace.apply(setting(DEPLOYMENT, { 'spec.replicas': 2 }))).reason).toMatch(/not UTF-8/);
  });

  it('renames an object', async () => {
    const workspace = await open({ [FILE]: MANIFEST });
    await workspace.apply({ type: 'rename', object: DEPLOYMENT, name: 'web-2' });
    expect(changedLines(workspace)).toEqual({ [FILE]: ['-name: web', '+name: web-2'] });
  });

  it.each([
    ['edit a file that SOPS encrypted', 'ENC[AES256_GCM,data:x]', { type: 'Opaque' }, /SOPS/],
    ["write a Secret's value", 'eA==', { 'data.key': 'eQ==' }, /never writes a Secret/],
  ])('refuses to %s', async (_name, value, fields, reason) => {
    const workspace = await open({
      [FILE]: `apiVersion: v1\nkind: Secret\nmetadata: { name: db }\ndata:\n  key: ${value}\n`,
    });
    const outcome = await workspace.apply(
      setting({ group: '', kind: 'Secret', namespace: 'shop', name: 'db' }, fields),
    );
    expect(outcome).toEqual({ status: 'impossible', reason: expect.stringMatching(reason) });
  });
});

describe("the owner's definition", () => {
  const respect = {
    type: 'set-owner-fields',
    assignments: [{ path: ['spec', 'syncPolicy', 'syncOptions', 0], value: 'RespectIgnoreDifferences=true' }],
  };

  it("is edited in the parent's file", async () => {
    const scene = await createScene({ [FILE]: MANIFEST });
    const { owner } = await scene.define({ repoURL: scene.url, path: 'app' });
    const workspace = workspaceOver(scene.fixture.snapshot(owner));
    await workspace.apply(respect);
    expect(changedLines(workspace)).toEqual({
      'apps/web.yaml': ['+syncPolicy:', '+syncOptions:', '+- RespectIgnoreDifferences=true'],
    });
    expect(workspace.owner().spec.syncPolicy.syncOptions).toHaveLength(1);
  });

  it('is edited through a parent that is a chart', async () => {
    const scene = await createScene(inDirectory('app', CHART));
    const child = (tier) =>
      application({ repoURL: scene.url, path: 'app', helm: { values: `# Inline\ntier: ${tier}\n` } });
    await scene.commit(
      inDirectory('apps', {
        'Chart.yaml': CHART['Chart.yaml'],
        'values.yaml': 'webTier: back # why\n',
        'templates/web.yaml': printYaml(child('{{ .Values.webTier }}')),
      }),
    );
    const workspace = workspaceOver(scene.fixture.snapshot(childOfRoot(child('back'))));
    await workspace.apply(setting(DEPLOYMENT, { [TIER]: 'front-tier' }));
    expect(changedLines(workspace)).toEqual({
      'apps/values.yaml': ['-webTier: back # why', '+webTier: front # why'],
    });
    expect(await workspace.apply(respect)).toMatchObject({ status: 'edited' });
  });

  it("is edited in an ApplicationSet's template, with a warning", async () => {
    const scene = await createScene({ [FILE]: MANIFEST });
    const owner = application({ repoURL: scene.url, path: 'app' });
    const set = {
      ...owner,
      kind: 'ApplicationSet',
      metadata: { name: 'fleet', namespace: 'argocd' },
      spec: { template: { spec: owner.spec } },
    };
    await scene.commit({ 'apps/set.yaml': printYaml(set) });
    scene.fixture.objects.push(childOfRoot(set));
    owner.metadata.ownerReferences = [{ kind: 'ApplicationSet', name: 'fleet' }];
    const workspace = workspaceOver(scene.fixture.snapshot(owner));
    expect(await workspace.apply(respect)).toEqual({
      status: 'edited',
      notes: [expect.stringContaining('reaches every owner')],
    });
    expect(Object.keys(changedLines(workspace))).toEqual(['apps/set.yaml']);
  });

  it('gives the patch to apply by hand when it is not in Git', async () => {
    const workspace = await open({ [FILE]: MANIFEST });
    const { status, patch } = await workspace.apply(respect);
    expect(status).toBe('impossible');
    expect(JSON.parse(parse(patch).at(-1))).toEqual([
      { op: 'add', path: '/spec/syncPolicy', value: { syncOptions: ['RespectIgnoreDifferences=true'] } },
    ]);
    expect(workspace.owner().spec.syncPolicy).toBeUndefined();
  });
});

describe('added objects', () => {
  async function addsAndRemoves(workspace, files) {
    const before = await workspace.render();
    const second = { ...HOOK, metadata: { ...HOOK.metadata, name: 'second' } };
    expect(await workspace.apply({ type: 'add-objects', name: 'hook', objects: [HOOK] })).toMatchObject({
      status: 'edited',
    });
    expect(Object.keys(changedLines(workspace)).toSorted()).toEqual(files);
    await workspace.apply({ type: 'add-objects', name: 'other', objects: [second] });
    await workspace.apply({ type: 'remove-added', name: 'other' });
    const { objects, hooks } = await workspace.render();
    expect(objects).toEqual(before.objects);
    expect(hooks).toMatchObject([HOOK]);
    expect(hooks[0].spec).toEqual(HOOK.spec);
    await workspace.apply({ type: 'remove-added', name: 'hook' });
    expect((await workspace.render()).hooks).toEqual([]);
  }

  const kustomization =
    'namePrefix: prod-\nnamespace: shop\ncommonLabels: { app: web }\nresources:\n- web.yaml\n';
  it.each([
    ['a directory', { [FILE]: MANIFEST }, {}, ['app/thaw-hook.yaml']],
    [
      'a directory with a filter',
      { [FILE]: MANIFEST },
      { directory: { include: 'web*.yaml' } },
      ['app/web-thaw-hook.yaml'],
    ],
    ['a directory that reads one file', { [FILE]: MANIFEST }, { directory: { include: 'web.yaml' } }, [FILE]],
    [
      'an overlay with a prefix and labels',
      { [FILE]: MANIFEST, 'app/kustomization.yaml': kustomization },
      {},
      ['app/kustomization.yaml', 'app/thaw-hook-verbatim.yaml', 'app/thaw-hook.yaml'],
    ],
    ['a chart in Git', inDirectory('app', CHART), {}, ['app/templates/thaw-hook.yaml']],
  ])('render as given from %s, and leave no trace', async (_name, files, source, touched) => {
    const workspace = await open(files, { path: 'app', ...source });
    await addsAndRemoves(workspace, touched);
    expect(workspace.edits()).toEqual([]);
  });

  const extra = {
    'templates/extra.yaml': '{{- range .Values.extraObjects }}\n---\n{{ toYaml . }}\n{{- end }}\n',
  };
  it.each([
    ['extraObjects', extra, ['apps/web.yaml']],
    ['one more source', {}, ['apps/web.yaml', 'thaw/web/thaw-hook/objects.yaml']],
  ])("go beside somebody else's chart through %s", async (_name, more, touched) => {
    const [scene, charts] = await Promise.all([createScene({}), serveCharts([{ ...CHART, ...more }])]);
    const { owner } = await scene.define([{ repoURL: charts.url, chart: 'web', targetRevision: '1.0.0' }]);
    const workspace = workspaceOver(scene.fixture.snapshot(owner));
    await addsAndRemoves(workspace, touched);
    expect(workspace.edits()).toEqual([]);
  });

  it('turn a lone source into the first of a list, with its comments', async () => {
    const [scene, charts] = await Promise.all([createScene({}), serveCharts([CHART])]);
    const { owner } = await scene.define({ repoURL: charts.url, chart: 'web', targetRevision: '1.0.0' });
    const commented = printYaml(application(owner.spec.source)).replace('1.0.0', '1.0.0 # renovate');
    await scene.commit({ 'apps/web.yaml': commented });
    const workspace = workspaceOver(scene.fixture.snapshot(owner));
    await addsAndRemoves(workspace, ['apps/web.yaml', 'thaw/web/thaw-hook/objects.yaml']);
    expect(workspace.edits()[0].files.map(({ after }) => after)).toEqual([
      commented.replace('source:\n    repoURL', 'sources:\n  - repoURL'),
    ]);
  });
});
