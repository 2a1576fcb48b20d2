import { execa } from 'execa';
import { expect, test } from 'vitest';
import { refKey, refOf } from '#lib/base/kube/object.ts';
import { fluxScene, kustomization } from '#lib/owners/flux-kustomize/fixture.ts';
import { expand } from '#lib/source/render/expand.ts';
import { MANIFEST } from '#lib/source/trace/fixture.ts';
import { fluxBuild } from './build.ts';

const configMap = (name, rest = '') => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;
const byRef = (objects) => Object.fromEntries(objects.map((object) => [refKey(refOf(object)), object]));

const CASES = {
  'a folder without a kustomization file': [
    {
      'app/web.yaml': MANIFEST,
      'app/deep/er/a.yml': configMap('a'),
      'app/b.json': '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b"}}',
      'app/built/kustomization.yaml': 'namePrefix: built-\nresources: [c.yaml]\n',
      'app/built/c.yaml': configMap('c'),
      'app/built/unlisted/d.yaml': configMap('d'),
      'app/windows.yaml': `\uFEFF# Saved on Windows.\n---\n${configMap('e')}---\n`.replaceAll('\n', '\r\n'),
    },
    { namePrefix: 'eu-' },
  ],
  'a spec that edits the kustomization file': [
    {
      'base/kustomization.yaml': 'resources: [web.yaml]\n',
      'base/web.yaml': MANIFEST,
      'app/kustomization.yaml':
        'namespace: other\nnamePrefix: lost-\nresources: [../base]\nimages: [{name: web, newName: lost, newTag: "5"}]\n',
      'extra/kustomization.yaml':
        'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nconfigMapGenerator: [{name: flags, literals: [a=b]}]\n',
    },
    {
      namePrefix: 'eu-',
      nameSuffix: '-1',
      images: [{ name: 'web', newTag: '2' }],
      components: ['../extra', '../absent'],
      ignoreMissingComponents: true,
      commonMetadata: { labels: { team: 'shop' }, annotations: { contact: 'platform-dev' } },
      patches: [{ target: { kind: 'Deployment' }, patch: '- {op: add, path: /spec/replicas, value: 3}' }],
    },
  ],
  variables: [
    {
      'app/web.yaml': MANIFEST.replace('spec:\n', 'spec:\n  replicas: "${count}"\n').replace(
        'web:1',
        'web:${tag:=1}',
      ),
      'app/a.yaml': configMap(
        'a-${zone}',
        `data:
  \${zone}: key
  unset: a\${unset}b
  quoted: \${quote}\${count}\${quote}
  colon: "zone: \${zone}"
  escaped: $\${zone} $zone $$
  script: |
    echo \${zone^^}
    echo \${count}
`,
      ),
      'app/b.yaml': configMap(
        'b',
        '  annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}\ndata: {a: "${zone}"}\n',
      ),
    },
    { postBuild: { substitute: { count: '3', zone: 'e\nu', quote: '"' } } },
  ],
  'no variables at all': [{ 'app/a.yaml': configMap('a', 'data: {a: "${zone}"}\n') }, { postBuild: {} }],
};

test.each(Object.entries(CASES))('Thaw renders %s as flux build does', async (_name, [files, spec]) => {
  const scene = await fluxScene(files);
  const owner = kustomization(spec);
  const { objects } = await scene.snapshot(owner).render();
  expect(byRef(objects.map(({ object }) => object))).toEqual(
    byRef(await fluxBuild(owner, scene.repo.directory)),
  );
});

test('every form of a variable expands as flux envsubst expands it', async () => {
  const env = { v: 'eu-West/1.b.c', empty: '' };
  const forms = String.raw`v #v v^ v^^ v, v,, v:3 v:3:4 v:40 v:-d empty:-d unset:=d unset=d unset:=a:b unset:=${'${v}'}-x
    v:+d v#*. v##*. v%.* v%%.* v#eu v#x v/./_ v//./_ v//./ v/\//_ v/#eu/us v/%c/d v/#x/y`;
  const text = `${forms.replaceAll(/\S+/g, (form) => `\${${form}}`)} $v $$ $$$ $\${v} \\ }`;
  const { stdout } = await execa({ env, input: text })`flux envsubst`;
  expect(expand(text, (name) => env[name] ?? '')).toBe(stdout);
});
