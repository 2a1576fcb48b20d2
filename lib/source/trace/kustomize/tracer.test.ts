import { expect, it } from 'vitest';
import { createScene, DEPLOYMENT, MANIFEST, originOf, TIER, withTier } from '../fixture.ts';

const OVERLAY = 'app/kustomization.yaml';
const START = 'namePrefix: prod-\nresources:\n  - ../base\n';
const PATCH =
  'apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  selector:\n    matchLabels:\n      tier: front\n';
const OPERATIONS =
  'patches:\n  - target: { kind: Deployment }\n    patch: |\n      - op: add\n        path: /spec/selector/matchLabels/tier\n        value: front\n';

it.each([
  [
    'commonLabels',
    { [OVERLAY]: `${START}commonLabels:\n  tier: front\n` },
    TIER,
    { file: OVERLAY, line: 5, via: 'transformer' },
  ],
  [
    'labels',
    { [OVERLAY]: `${START}labels:\n  - includeSelectors: true\n    pairs:\n      tier: front\n` },
    TIER,
    { file: OVERLAY, line: 7 },
  ],
  [
    'a patch file',
    { [OVERLAY]: `${START}patches:\n  - path: tier.yaml\n`, 'app/tier.yaml': PATCH },
    TIER,
    { file: 'app/tier.yaml', line: 8, via: 'patch' },
  ],
  [
    'an inline JSON patch',
    { [OVERLAY]: START + OPERATIONS },
    TIER,
    { file: OVERLAY, text: 'value: front', via: 'patch' },
  ],
  [
    'an image',
    { [OVERLAY]: `${START}images:\n  - name: web\n    newTag: v2\n` },
    'spec.template.spec.containers[0].image',
    { text: 'newTag: v2' },
  ],
  [
    'a component',
    {
      [OVERLAY]: `${START}components:\n  - ../tier\n`,
      'tier/kustomization.yaml':
        'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonLabels:\n  tier: front\n',
    },
    TIER,
    { file: 'tier/kustomization.yaml', line: 4 },
  ],
  [
    'the base',
    { 'base/web.yaml': withTier(MANIFEST) },
    TIER,
    { file: 'base/web.yaml', line: 9, via: 'manifest' },
  ],
])('traces a field to %s', async (_name, files, path, origin) => {
  const scene = await createScene({
    'base/web.yaml': MANIFEST,
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    [OVERLAY]: START,
  });
  const commit = await scene.commit(files);
  await scene.commit({ 'app/notes.txt': 'unrelated' });
  expect(await originOf(scene.open(), scene, { ...DEPLOYMENT, name: 'prod-web' }, path)).toMatchObject({
    ...origin,
    commit,
  });
});

it.each([
  [
    'the switch that let an old label into selectors',
    'labels:\n  - pairs: { tier: front }\n',
    'labels:\n  - pairs: { tier: front }\n    includeSelectors: true\n',
    'includeSelectors: true',
  ],
  [
    'the parent of a label that was removed',
    'commonLabels:\n  a: b\n  tier: front\n',
    'commonLabels:\n  a: b\n',
    'commonLabels:',
  ],
])('blames %s', async (_name, before, after, text) => {
  const scene = await createScene({
    'app/web.yaml': MANIFEST,
    [OVERLAY]: `resources: [web.yaml]\n${before}`,
  });
  const commit = await scene.commit({
    [OVERLAY]: `resources: [web.yaml]\n${after}images: [{ name: web, newTag: v2 }]\n`,
  });
  await scene.commit({ 'app/web.yaml': `# web\n${MANIFEST}` });
  expect(await originOf(scene.open(), scene, DEPLOYMENT, TIER)).toMatchObject({
    file: OVERLAY,
    text,
    commit,
  });
});
