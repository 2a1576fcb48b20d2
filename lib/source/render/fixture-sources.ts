import { chart, configMap, inDirectory } from './fixture.ts';

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: web, image: "web:1" }, { name: proxy, image: "proxy:1" }] }
`;
const surroundings = configMap(
  'surroundings',
  `{ namespace: {{ .Release.Namespace }}, version: {{ .Capabilities.KubeVersion.Version }}, api: "{{ .Capabilities.APIVersions.Has "argoproj.io/v1alpha1/Application" }}" }`,
);
const hook =
  'apiVersion: batch/v1\nkind: Job\nmetadata: { generateName: migrate-, annotations: { helm.sh/hook: pre-upgrade } }\n';

/** One repository with a source of each kind. */
export const FILES = {
  'plain/a.yaml': `${configMap('a', '{ octal: 010, word: yes }')}---\n${deployment}`,
  'plain/list.json': JSON.stringify({
    apiVersion: 'v1',
    kind: 'List',
    items: [{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'listed' } }],
  }),
  'plain/notes.yaml': 'not: a manifest',
  'plain/skipped.yaml': `# +argocd:skip-file-rendering\n${configMap('skipped')}`,
  'plain/x/y/b.yaml': configMap('b'),
  'plain/x/c.yml': configMap('c'),
  'plain/old/d.yaml': configMap('d'),
  ...inDirectory('chart', {
    ...chart('web', '1.0.0', { 'templates/surroundings.yaml': surroundings, 'templates/hook.yaml': hook }),
    'Chart.yaml':
      'apiVersion: v2\nname: web\nversion: 1.0.0\ndependencies: [{ name: common, version: 1.0.0, repository: "file://../common", alias: base }]',
    'crds/a.yaml': configMap('from-crds'),
    'one.yaml': 'a: one\nb: one\nc: one\nd: one',
    'motd.txt': 'hello, world',
  }),
  ...inDirectory('common', chart('common')),
  ...inDirectory(
    'overridden',
    chart('web', '1.0.0', { '.argocd-source.yaml': 'helm: { parameters: [{ name: from, value: file }] }' }),
  ),
  'envs/two.yaml': 'b: two\nc: two\nd: two',
  'base/kustomization.yaml':
    'resources: [web.yaml]\nconfigMapGenerator: [{ name: settings, literals: [a=1] }]',
  'base/web.yaml': deployment,
  'component/kustomization.yaml':
    'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [a.yaml]',
  'component/a.yaml': configMap('component'),
  'overlay/kustomization.yaml': `resources: [../base]
namePrefix: own-
commonLabels: { tier: front }
images: [{ name: web, newName: mirror/web }]
patchesStrategicMerge: [merge.yaml]
patches: [{ path: json.yaml, target: { kind: Deployment } }]`,
  'overlay/merge.yaml':
    'apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: web }\nspec: { minReadySeconds: 5 }',
  'overlay/json.yaml': '- { op: add, path: /spec/paused, value: true }',
};
