import { expect, it } from 'vitest';
import { parseValue } from '#lib/base/yaml/documents.ts';
import { createScene, DEPLOYMENT, MANIFEST, originOf, TIER, withTier } from './fixture.ts';
import { traceField } from './trace.ts';

const FILE = 'app/web.yaml';
const changed = withTier(MANIFEST);

it('names the commit that made the change, past later commits, reformatting and a move', async () => {
  const scene = await createScene({ [FILE]: MANIFEST });
  const commit = await scene.commit({ [FILE]: changed }, { author: 'app-dev', message: 'Add a tier' });
  await scene.commit({ [FILE]: changed.replace('web:1', 'web:2') });
  await scene.commit({ [FILE]: 'broken: [' });
  await scene.commit({ [FILE]: changed.replaceAll('front', '"front"') });
  await scene.commit({
    [FILE]: null,
    'app/all.json': JSON.stringify([parseValue(changed, 'manifest')], null, 2),
  });
  expect(await originOf(scene.open(), scene, DEPLOYMENT, TIER)).toMatchObject({
    file: 'app/all.json',
    text: '"tier": "front"',
    commit,
    author: 'app-dev',
    subject: 'Add a tier',
    via: 'manifest',
  });
});

it.each([
  ['UTF-16', Buffer.from(`\uFEFF${changed}`, 'utf16le')],
  ['CR line ends', changed.replaceAll('\n', '\r')],
])('traces a file that was saved with %s', async (_name, saved) => {
  const scene = await createScene({ [FILE]: MANIFEST });
  const commit = await scene.commit({ [FILE]: changed });
  await scene.commit({ [FILE]: saved });
  expect(await originOf(scene.open(), scene, DEPLOYMENT, TIER)).toMatchObject({ line: 9, commit });
});

it('follows a merge to the commit on the branch', async () => {
  const scene = await createScene({ [FILE]: MANIFEST });
  await scene.git('switch', '--create', 'tier');
  const commit = await scene.commit({ [FILE]: changed });
  await scene.git('switch', 'main');
  await scene.commit({ [FILE]: MANIFEST.replace('web:1', 'web:2') });
  await scene.git('merge', '--no-ff', '--message=Merge', 'tier');
  expect(await originOf(scene.open(), scene, DEPLOYMENT, TIER)).toMatchObject({ line: 9, commit });
});

it("gives a removed field its parent's line and the commit that removed it", async () => {
  const scene = await createScene({ [FILE]: changed });
  const commit = await scene.commit({ [FILE]: MANIFEST });
  await scene.commit({ [FILE]: `\uFEFF---\n# web\n${MANIFEST}`.replaceAll('\n', '\r\n') });
  expect(await originOf(scene.open(), scene, DEPLOYMENT, TIER)).toMatchObject({
    line: 9,
    text: 'matchLabels:',
    commit,
  });
});

it('is not misled when a list item moves', async () => {
  const scene = await createScene({ [FILE]: MANIFEST });
  const bumped = MANIFEST.replace('web:1', 'web:2');
  const commit = await scene.commit({ [FILE]: bumped });
  await scene.commit({
    [FILE]: bumped.replace('containers:', 'containers:\n        - { name: proxy, image: proxy }'),
  });
  expect(
    await originOf(scene.open(), scene, DEPLOYMENT, 'spec.template.spec.containers[1].image'),
  ).toMatchObject({ commit });
});

it("finds a Secret's data under stringData, and quotes no value", async () => {
  const secret = (value) =>
    `apiVersion: v1\nkind: Secret\nmetadata: { name: db }\nstringData:\n  password: ${value}\n`;
  const scene = await createScene({ [FILE]: secret('first') });
  const commit = await scene.commit({ [FILE]: secret('hunter2') });
  const trace = await traceField(scene.open(), { group: '', kind: 'Secret', namespace: 'shop', name: 'db' }, [
    'data',
    'password',
  ]);
  expect(trace.origin).toMatchObject({ line: 5, commit });
  expect(JSON.stringify(trace)).not.toContain('hunter2');
});

it('says so when the owner does not render the object', async () => {
  const scene = await createScene({ [FILE]: MANIFEST });
  expect(await traceField(scene.open(), { ...DEPLOYMENT, name: 'other' }, ['spec'])).toEqual({
    origin: null,
    notes: [expect.stringContaining('Deployment shop/other is not in')],
  });
});
