import { describe, expect, it } from 'vitest';
import { parsePath } from '#lib/base/kube/path.ts';
import { printYaml } from '#lib/base/yaml/print.ts';
import { application } from '#lib/owners/workspaces/fixture.ts';
import { inDirectory, serveCharts } from '#lib/source/render/fixture.ts';
import { CHART, childOfRoot, createScene, DEPLOYMENT, originOf, SERVICE, TIER } from '../fixture.ts';
import { traceField } from '../trace.ts';

const PROD = 'app/prod.yaml';
const SOURCE = { path: 'app', helm: { valueFiles: ['common.yaml', 'prod.yaml'] } };
const sceneWith = (prod, chart = CHART) =>
  createScene({ ...inDirectory('app', chart), 'app/common.yaml': 'tier: common\n', [PROD]: prod }, SOURCE);

describe('a chart in Git', () => {
  it.each([
    ['a string through include and printf', 'tier: a\n', 'tier: b\n', DEPLOYMENT, TIER, 'tier', 'tier: b'],
    [
      'a map through toYaml',
      'a: 1\n',
      'selectorLabels:\n  zone: eu\n',
      DEPLOYMENT,
      'spec.selector.matchLabels.zone',
      'selectorLabels.zone',
      'zone: eu',
    ],
    [
      'a removed key',
      'selectorLabels:\n  zone: eu\n  b: c\n',
      'selectorLabels:\n  b: c\n',
      DEPLOYMENT,
      'spec.selector.matchLabels.zone',
      'selectorLabels.zone',
      'selectorLabels:',
    ],
    [
      'one of two keys in a field',
      'image:\n  repository: x\n  tag: v1\n',
      'image:\n  repository: x\n  tag: v2\n',
      DEPLOYMENT,
      'spec.template.spec.containers[0].image',
      'image.tag',
      'tag: v2',
    ],
    [
      'a number',
      'a: 1\n',
      'a: 81\nexpose:\n  port: 81\n',
      SERVICE,
      'spec.ports[0].port',
      'expose.port',
      'port: 81',
    ],
    [
      'a boolean',
      'a: 1\n',
      'a: 2\nexpose:\n  headless: true\n',
      SERVICE,
      'spec.clusterIP',
      'expose.headless',
      'headless: true',
    ],
    [
      'a key that picks a branch',
      'a: 1\n',
      'expose:\n  type: clusterIP\n',
      SERVICE,
      'spec.type',
      'expose.type',
      'type: clusterIP',
    ],
  ])('traces %s to the file that wins', async (_name, before, after, object, path, key, text) => {
    const scene = await sceneWith(before);
    const commit = await scene.commit({ [PROD]: after });
    await scene.commit({ [PROD]: `# Production\nunrelated: 1\n${after}` });
    expect(await originOf(scene.open(), scene, object, path)).toMatchObject({
      file: PROD,
      via: 'values',
      key,
      text,
      commit,
    });
  });

  it('blames the removed override, not the older value that it uncovered', async () => {
    const scene = await sceneWith('a: 1\ntier: prod\n');
    const commit = await scene.commit({ [PROD]: 'a: 1\n' });
    expect(await originOf(scene.open(), scene, DEPLOYMENT, TIER)).toMatchObject({
      file: PROD,
      key: 'tier',
      commit,
    });
  });

  it('blames the template when it starts to use an old key', async () => {
    const scene = await sceneWith('zone: eu\n');
    const helpers = CHART['templates/_helpers.tpl'].replace('app:', 'zone: {{ .Values.zone }}\napp:');
    const commit = await scene.commit({ 'app/templates/_helpers.tpl': helpers });
    await scene.commit({ 'app/templates/_helpers.tpl': `{{/* Labels */}}\n${helpers}` });
    expect(await originOf(scene.open(), scene, DEPLOYMENT, 'spec.selector.matchLabels.zone')).toMatchObject({
      via: 'template',
      text: 'zone: {{ .Values.zone }}',
      commit,
    });
  });

  it('says plainly when the chart has no key', async () => {
    const scene = await sceneWith('a: 1\n');
    const commit = await scene.commit({
      'app/templates/service.yaml': CHART['templates/service.yaml'].replace('SingleStack', 'PreferDualStack'),
    });
    expect(await traceField(scene.open(), SERVICE, ['spec', 'ipFamilyPolicy'])).toMatchObject({
      origin: { file: 'app/templates/service.yaml', line: 20, commit },
      notes: ['The chart has no values key for this field.'],
    });
  });

  it('traces into a subchart under an alias', async () => {
    const umbrella =
      'apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies:\n  - { name: web, version: 1.0.0, alias: shop }\n';
    const scene = await createScene({ 'app/Chart.yaml': umbrella, ...inDirectory('app/charts/web', CHART) });
    const commit = await scene.commit({ 'app/values.yaml': 'tier: b\nshop:\n  tier: b\n' });
    expect(await originOf(scene.open(), scene, DEPLOYMENT, TIER)).toMatchObject({
      key: 'shop.tier',
      line: 3,
      commit,
    });
  });

  it('is traced although its parent does not render', async () => {
    const scene = await sceneWith('tier: a\n');
    const { owner } = await scene.define({ repoURL: scene.url, ...SOURCE });
    const commit = await scene.commit({ [PROD]: 'tier: b\n', 'apps/broken.yaml': 'kind: [' });
    expect(await originOf(scene.fixture.snapshot(owner), scene, DEPLOYMENT, TIER)).toMatchObject({
      file: PROD,
      commit,
    });
  });

  it('gives no origin for a field that is random', async () => {
    const helpers = CHART['templates/_helpers.tpl'].replace('.Values.tier', '(randAlpha 12)');
    const scene = await sceneWith('a: 1\n', { ...CHART, 'templates/_helpers.tpl': helpers });
    expect(await traceField(scene.open(), DEPLOYMENT, parsePath(TIER))).toEqual({
      origin: null,
      notes: [expect.stringContaining('not deterministic')],
    });
  });

  it.each([
    ['string', 'tier: b', DEPLOYMENT, TIER],
    ['boolean', 'expose: { headless: true }', SERVICE, 'spec.clusterIP'],
  ])('finds one %s among 1,000 keys in at most 12 renders', async (_name, line, object, path) => {
    const keys = Array.from({ length: 1000 }, (_, index) => `key${index}: ${index % 2 ? 'b' : true}\n`).join(
      '',
    );
    const scene = await sceneWith(keys);
    const commit = await scene.commit({ [PROD]: `${keys}${line}\n` });
    for (const later of [1, 2, 3, 4, 5]) await scene.commit({ [PROD]: `${keys}${line}\nlater: ${later}\n` });
    const snapshot = scene.open();
    expect(await originOf(snapshot, scene, object, path)).toMatchObject({ line: 1001, commit });
    expect(snapshot.renderCount()).toBeLessThanOrEqual(12);
  });

  it.each([
    ['a label', 'selectorLabels:\n  zone: eu\n', DEPLOYMENT, 'spec.selector.matchLabels.zone'],
    ['an override', 'tier: prod\n', DEPLOYMENT, TIER],
    ['a switch', 'expose:\n  headless: true\n', SERVICE, 'spec.clusterIP'],
  ])(
    'finds %s that went as 1,000 keys changed, 40 commits ago, in at most 12 renders',
    async (_name, lines, object, path) => {
      const keys = (value) => Array.from({ length: 1000 }, (_, index) => `key${index}: ${value}\n`).join('');
      const scene = await sceneWith(keys(1) + lines);
      const commit = await scene.commit({ [PROD]: keys(2) });
      for (let later = 0; later < 40; later += 1)
        await scene.commit({ [PROD]: `${keys(2)}later: ${later}\n` });
      const snapshot = scene.open();
      expect(await originOf(snapshot, scene, object, path)).toMatchObject({
        commit,
        key: expect.stringMatching(/^(selectorLabels|tier|expose)/),
      });
      expect(snapshot.renderCount()).toBeLessThanOrEqual(12);
    },
  );

  it('is not stopped by a picture in the commit that it takes apart', async () => {
    const scene = await sceneWith('a: 1\ntier: prod\n');
    const commit = await scene.commit({ [PROD]: 'a: 1\n', 'app/icon.png': Buffer.from([0x89, 0, 0xff]) });
    expect(await originOf(scene.open(), scene, DEPLOYMENT, TIER)).toMatchObject({ key: 'tier', commit });
  });
});

describe("somebody else's chart", () => {
  const newer = {
    ...CHART,
    'Chart.yaml': CHART['Chart.yaml'].replace('1.0.0', '2.0.0'),
    'templates/_helpers.tpl': CHART['templates/_helpers.tpl'].replace('%s-tier', '%s-layer'),
  };
  async function setUp() {
    const [scene, charts] = await Promise.all([
      createScene({ 'prod.yaml': 'tier: a\n' }),
      serveCharts([CHART, newer]),
    ]);
    return {
      scene,
      source: (targetRevision, helm = {}) => ({ repoURL: charts.url, chart: 'web', targetRevision, helm }),
    };
  }

  it('traces a version bump into the parent, though a values key feeds the field too', async () => {
    const { scene, source } = await setUp();
    const sources = (version) => [
      source(version, { valueFiles: ['$values/prod.yaml'] }),
      { repoURL: scene.url, ref: 'values' },
    ];
    await scene.define(sources('1.0.0'));
    const { commit, owner } = await scene.define(sources('2.0.0'));
    expect(await originOf(scene.fixture.snapshot(owner), scene, DEPLOYMENT, TIER)).toMatchObject({
      file: 'apps/web.yaml',
      via: 'chart-version',
      text: 'targetRevision: 2.0.0',
      commit,
    });
  });

  it.each([
    ['values in a string', (tier) => ({ values: `a: 1\ntier: ${tier}\n` }), 'tier: b'],
    ['a values object', (tier) => ({ valuesObject: { tier } }), 'tier: b'],
    [
      'a parameter',
      (tier) => ({ valuesObject: { tier: 'b' }, parameters: [{ name: 'tier', value: tier }] }),
      'value: b',
    ],
  ])('traces %s into the parent', async (_name, helm, text) => {
    const { scene, source } = await setUp();
    await scene.define(source('1.0.0', helm('a')));
    const { commit } = await scene.define(source('1.0.0', helm('b')));
    const { owner } = await scene.define(source('1.0.0', { ...helm('b'), skipCrds: true }));
    expect(await originOf(scene.fixture.snapshot(owner), scene, DEPLOYMENT, TIER)).toMatchObject({
      file: 'apps/web.yaml',
      key: 'tier',
      text,
      commit,
    });
  });

  it("traces through an ApplicationSet to the owner's own element", async () => {
    const { scene, source } = await setUp();
    const { spec } = application(source('1.0.0', { valuesObject: { tier: '{{tier}}' } }));
    const setWith = (tier) => ({
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'ApplicationSet',
      metadata: { name: 'fleet', namespace: 'argocd' },
      spec: {
        generators: [
          {
            list: {
              elements: [
                { app: 'admin', tier: 'back' },
                { app: 'web', tier },
              ],
            },
          },
        ],
        template: { metadata: { name: '{{app}}' }, spec },
      },
    });
    await scene.commit({ 'apps/set.yaml': printYaml(setWith('front')) });
    const commit = await scene.commit({ 'apps/set.yaml': printYaml(setWith('back')) });
    scene.fixture.objects.push(childOfRoot(setWith('back')));
    const owner = application(source('1.0.0', { valuesObject: { tier: 'back' } }));
    owner.metadata.ownerReferences = [{ kind: 'ApplicationSet', name: 'fleet' }];
    expect(await originOf(scene.fixture.snapshot(owner), scene, DEPLOYMENT, TIER)).toMatchObject({
      file: 'apps/set.yaml',
      line: 13,
      commit,
    });
  });

  it('says so when the value is in an owner that is not in Git', async () => {
    const { scene, source } = await setUp();
    const snapshot = scene.fixture.snapshot(application(source('1.0.0', { valuesObject: { tier: 'b' } })));
    expect(await traceField(snapshot, DEPLOYMENT, parsePath(TIER))).toEqual({
      origin: null,
      notes: [expect.stringMatching(/key tier .* Application web, which is not in Git/)],
    });
  });
});
