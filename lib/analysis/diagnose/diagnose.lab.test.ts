import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { freePort, startWebhook, unique, until, useLab } from '#e2e/lab/index.ts';
import { withLastApplied } from '#lib/base/kube/last-applied.ts';
import { refOf } from '#lib/base/kube/object.ts';
import { formatPath, setAt } from '#lib/base/kube/path.ts';
import { loadClusters } from '#lib/clients/cluster/clusters.ts';
import { resourcePath } from '#lib/clients/cluster/discovery.ts';
import { diagnose, diagnoseAll } from './diagnose.ts';
import { edited, example } from './fixtures/objects.ts';

const { kube, kubeconfig } = useLab();
const clusterOf = (KUBECONFIG) => loadClusters([], { KUBECONFIG }).all[0];
const cluster = clusterOf(kubeconfig);
const SERVER_SIDE = { type: 'server-side', manager: 'pipeline' };
const CLIENT_SIDE = { type: 'client-side', manager: 'argocd-controller' };
const paths = ({ fields }) => fields.map(({ path }) => path);
const reverted = ({ desired, reverts }) =>
  reverts.reduce((it, { path, value }) => setAt(it, path, value), desired);

let namespace;
beforeAll(async () => {
  namespace = await kube.namespace('diagnose');
  await kube.apply(example('CustomResourceDefinition'));
  await until(
    'the schema',
    async () => (await cluster.schema(refOf(example('Widget')), 'v1')).at('spec').rules.length,
  );
});

async function post(object, manager) {
  const path = resourcePath(await cluster.resource(refOf(object)), object.metadata.namespace);
  await kube.request('POST', `${path}?fieldManager=${manager}`, object);
}

async function applied(kind, edits, { type, manager } = SERVER_SIDE, within = namespace) {
  const object = example(kind, within, edits);
  await (type === 'server-side' ? kube.apply(object, { manager }) : post(withLastApplied(object), manager));
  return object;
}

const TIER = 'spec.selector.matchLabels.tier';
const POD_TIER = 'spec.template.metadata.labels.tier';
const APP = 'spec.template.spec.containers[0]';
const SIZE = 'spec.volumeClaimTemplates[0].spec.resources.requests.storage';
const ENV = example('Job').spec.template.spec.containers[0].env;
const HARMLESS = {
  'metadata.labels.release': 'next',
  'spec.replicas': 2,
  [`${APP}.image`]: 'b',
  [`${APP}.readinessProbe`]: { httpGet: { path: '/', port: 80 } },
  [`${APP}.volumeMounts`]: [{ name: 'cache', mountPath: '/cache' }],
  'spec.template.spec.volumes': [{ name: 'cache', emptyDir: {} }],
};

// The kind, how it was applied, what Git changes, the culprits, and the reverts where they differ.
const BLOCKED = {
  'an added selector label goes back with one removal': [
    'Deployment',
    {},
    { ...HARMLESS, [TIER]: 'a', [POD_TIER]: 'a' },
    [TIER],
    [[TIER]],
  ],
  'a changed selector label goes back with its template label': [
    'Deployment',
    { [TIER]: 'a', [POD_TIER]: 'a' },
    { ...HARMLESS, [TIER]: 'b', [POD_TIER]: 'b' },
    [TIER],
    [
      [TIER, 'a'],
      [POD_TIER, 'a'],
    ],
  ],
  'a removed selector label counts': [
    'Deployment',
    { [TIER]: 'a', [POD_TIER]: 'a' },
    { [TIER]: undefined, [POD_TIER]: undefined },
    [TIER],
  ],
  'two culprits are found where the server says only spec': [
    'StatefulSet',
    {},
    { ...HARMLESS, 'spec.serviceName': 'b', [SIZE]: '2Gi' },
    ['spec.serviceName', SIZE],
    [
      ['spec.serviceName', 'a'],
      [SIZE, '1Gi'],
    ],
  ],
  'an equal quantity is not blamed': [
    'StatefulSet',
    {},
    { 'spec.serviceName': 'b', [SIZE]: '1024Mi' },
    ['spec.serviceName'],
  ],
  'a field newly set over a default goes back by removal': [
    'StatefulSet',
    {},
    { 'spec.podManagementPolicy': 'Parallel' },
    ['spec.podManagementPolicy'],
    [['spec.podManagementPolicy']],
  ],
  'a new claim template is blamed, and its mount is not': [
    'StatefulSet',
    {},
    {
      'spec.volumeClaimTemplates[1]': {
        ...example('StatefulSet').spec.volumeClaimTemplates[0],
        metadata: { name: 'logs' },
      },
      [`${APP}.volumeMounts`]: [{ name: 'logs', mountPath: '/logs' }],
    },
    ['spec.volumeClaimTemplates[1]'],
  ],
  'an item removed from the middle of a keyed list': [
    'Job',
    {},
    { [`${APP}.env[1]`]: undefined, 'spec.backoffLimit': 1 },
    [`${APP}.env[1]`],
    [[`${APP}.env`, ENV]],
  ],
  'an item put first in a keyed list': [
    'Job',
    {},
    { [`${APP}.env`]: [{ name: 'Z' }, ...ENV] },
    [`${APP}.env[0]`],
    [[`${APP}.env[0]`]],
  ],
  'a renamed item': ['Job', {}, { [`${APP}.env[1].name`]: 'Z' }, [`${APP}.env[1].name`]],
  'a reordered list': ['Job', {}, { [`${APP}.env`]: ENV.toReversed() }, [`${APP}.env`]],
  'a removed map, without the defaults that it had gained': [
    'Job',
    { [`${APP}.livenessProbe.exec.command`]: ['true'] },
    { [`${APP}.livenessProbe`]: undefined },
    [`${APP}.livenessProbe.exec.command`],
  ],
  'completions that move with parallelism are not blamed': [
    'Job',
    { 'spec.completionMode': 'Indexed', 'spec.completions': 2, 'spec.parallelism': 2 },
    { 'spec.completions': 3, 'spec.parallelism': 3, [`${APP}.image`]: 'b' },
    [`${APP}.image`],
  ],
  'a class among harmless port changes': [
    'Service',
    {},
    {
      'spec.loadBalancerClass': 'example.com/b',
      'spec.ports[0].port': 81,
      'spec.ports[1]': { name: 'b', port: 82 },
    },
    ['spec.loadBalancerClass'],
  ],
  'one key of stringData, beside one that moved there unchanged': [
    'Secret',
    {},
    { data: undefined, stringData: { a: '1', b: '2' } },
    ['stringData.b'],
    [['stringData.b', '1']],
  ],
  'a renamed key of a sealed ConfigMap': [
    'ConfigMap',
    {},
    { data: { 'a.yaml': '1' } },
    ['data["a.yaml"]', 'data.a'],
  ],
  "a rule in its author's words, beside an invalid value": [
    'Widget',
    {},
    { 'spec.region': 'b', 'spec.replicas': 11 },
    ['spec.region'],
  ],
  'a rule with a computed message, beside an invalid value': [
    'Widget',
    {},
    { 'spec.engine': 'b', 'spec.replicas': 11 },
    ['spec.engine'],
  ],
  'two fields that are valid only together': [
    'Widget',
    {},
    { 'spec.source': { url: 'a', ref: 'b' }, 'spec.replicas': 2 },
    ['spec.source.url', 'spec.source.ref'],
    [['spec.source']],
  ],
  'a range that moves as a whole is not blamed': [
    'Widget',
    { 'spec.low': 1, 'spec.high': 2 },
    { 'spec.low': 5, 'spec.high': 6, 'spec.region': 'b' },
    ['spec.region'],
    [['spec.region', 'a']],
  ],
  'an item of a reordered list has its new index': [
    'Widget',
    {},
    {
      'spec.disks': [
        { name: 'b', class: 'z' },
        { name: 'a', class: 'a' },
      ],
    },
    ['spec.disks[0].class'],
  ],
};

const INVALID = {
  'a value that only sounds immutable': ['Deployment', {}, { 'metadata.labels.a': 'field is immutable' }],
  'a rule that only sounds immutable': ['Widget', {}, { 'spec.replicas': 11 }],
  'a leftover default': ['StatefulSet', {}, { 'spec.updateStrategy.type': 'OnDelete' }],
  'a value of the wrong type': ['Deployment', {}, { [`${APP}.env`]: [{ name: 'A', value: 1 }] }],
  'a quantity that is none': ['StatefulSet', {}, { [SIZE]: '1 GB' }],
  'a list item without its key': ['Deployment', {}, { [`${APP}.name`]: undefined }],
  'a map where a list belongs': ['Deployment', {}, { 'spec.template.spec.containers': { name: 'a' } }],
};

describe.each([SERVER_SIDE, CLIENT_SIDE])('under $type apply', (mode) => {
  test.concurrent.for(Object.entries(BLOCKED))(
    '%s',
    async ([, [kind, before, edits, culprits, reverts]], { expect }) => {
      const diagnosis = await diagnose(cluster, edited(await applied(kind, before, mode), edits));
      expect(diagnosis).toMatchObject({ verdict: 'immutable', basis: 'dry-run' });
      expect(paths(diagnosis)).toEqual(culprits);
      expect((await diagnose(cluster, reverted(diagnosis), { mode })).verdict).toBe('accepted');
      const spelt = diagnosis.reverts.map(({ path, ...value }) => [
        formatPath(path),
        ...Object.values(value),
      ]);
      if (reverts) expect(spelt).toEqual(reverts);
    },
  );

  test.concurrent.for(Object.entries(INVALID))(
    '%s is invalid',
    async ([, [kind, before, edits]], { expect }) => {
      const { verdict, message } = await diagnose(cluster, edited(await applied(kind, before, mode), edits));
      expect(verdict, message).toBe('invalid');
    },
  );
});

test('a removed field counts only for the applier that sent it', async () => {
  const desired = edited(await applied('StatefulSet'), { 'spec.serviceName': undefined });
  await kube.apply(
    edited(example('StatefulSet', namespace), { metadata: desired.metadata, spec: { replicas: 0 } }),
    { manager: 'autoscaler' },
  );
  expect((await diagnose(cluster, desired)).fields).toEqual([
    { path: 'spec.serviceName', live: 'a', desired: null },
  ]);
  expect((await diagnose(cluster, desired, { mode: { ...SERVER_SIDE, manager: 'other' } })).verdict).toBe(
    'accepted',
  );
});

test('a field removed from a Helm 3 release counts, though there is no last-applied annotation', async () => {
  const desired = example('StatefulSet', namespace);
  await post(edited(desired, { 'metadata.annotations["meta.helm.sh/release-name"]': 'a' }), 'helm');
  expect((await diagnose(cluster, desired)).verdict).toBe('accepted');
  expect(paths(await diagnose(cluster, edited(desired, { 'spec.serviceName': undefined })))).toEqual([
    'spec.serviceName',
  ]);
});

test('one culprit among a hundred changes takes few dry-runs', async () => {
  const labels = Object.fromEntries(Array.from({ length: 99 }, (_, n) => [`label-${n}`, 'a']));
  const desired = edited(await applied('StatefulSet'), {
    'spec.template.metadata.annotations': labels,
    [SIZE]: '2Gi',
  });
  let count = 0;
  const counting = {
    ...cluster,
    dryRunUpdate: (...request) => ((count += 1), cluster.dryRunUpdate(...request)),
  };
  expect(paths(await diagnose(counting, desired))).toEqual([SIZE]);
  expect(count).toBeLessThan(20);
});

test('every object gets its own answer, and a missing one is judged as a create', async () => {
  const objects = [
    edited(await applied('ConfigMap'), { 'data.a': '2' }),
    example('Deployment', namespace),
    example('Deployment', namespace, { 'spec.replicas': -1 }),
    example('Deployment', 'no-such-namespace'),
    example('Deployment', namespace, { kind: 'Deploymnet' }),
    example('Deployment', namespace, { apiVersion: 'apps/v1beta1' }),
  ];
  expect(await diagnoseAll(cluster, objects)).toMatchObject([
    { verdict: 'immutable', validAsNew: true, code: 422 },
    { verdict: 'accepted', live: null },
    { verdict: 'invalid', live: null },
    { verdict: 'unknown', message: expect.stringContaining('Create the namespace first') },
    { verdict: 'unknown', message: expect.stringContaining('does not serve the kind Deploymnet') },
    { verdict: 'unknown', message: expect.stringContaining('Use apps/v1.') },
  ]);
});

describe('behind a webhook', () => {
  const OPEN = { immutable: undefined, binaryData: undefined, data: { a: '1', b: '1', c: '1' } };
  async function guarded(review, edits = {}, operations = ['UPDATE']) {
    const own = await kube.namespace('guarded');
    const object = await applied(
      'ConfigMap',
      { ...OPEN, ...edits },
      { ...SERVER_SIDE, manager: 'kustomize-controller' },
      own,
    );
    onTestFinished(
      (await startWebhook(kube, { namespace: own, resources: ['configmaps'], review, operations })).stop,
    );
    return object;
  }

  test('each culprit is found, though it names none and stops at the first', async () => {
    const object = await guarded(({ object, oldObject }) => {
      if (object.data.a !== oldObject.data.a) return 'please open a ticket';
      return object.data.c === oldObject.data.c ? undefined : 'not like this';
    });
    const desired = edited(object, { data: { a: '2', b: '2', c: '2' } });
    expect(paths(await diagnose(cluster, desired))).toEqual(['data.a', 'data.c']);
  });

  test('what it quotes of a Secret is masked, in base64 and line by line', async () => {
    const own = await kube.namespace('diagnose');
    const review = ({ object: { data } }) => `no to ${data.key} and ${JSON.stringify(atob(data.key))}`;
    onTestFinished(
      (await startWebhook(kube, { namespace: own, resources: ['secrets'], review, operations: ['CREATE'] }))
        .stop,
    );
    const { message } = await diagnose(cluster, {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'db', namespace: own },
      stringData: { key: 'first line\nsecond line' },
    });
    expect(message).toContain(String.raw`no to [redacted] and "[redacted]\n[redacted]"`);
  });

  test('a value that it dislikes is not a fixed field, but a size that may only grow is', async () => {
    const review = ({ object: { data }, oldObject }) => {
      if (data.tag === 'latest' || Number(data.copies) > 5) return 'pick another';
      return parseInt(data.size) < parseInt(oldObject.data.size) ? 'think again' : undefined;
    };
    const object = await guarded(review, { data: { tag: 'v1', copies: '2', size: '8Gi' } });
    const changes = [{ 'data.tag': 'latest', 'data.copies': '9' }, { 'data.size': '4Gi' }];
    expect(
      await diagnoseAll(
        cluster,
        changes.map((change) => edited(object, change)),
      ),
    ).toMatchObject([{ verdict: 'invalid' }, { verdict: 'immutable', fields: [{ path: 'data.size' }] }]);
  });

  test('a field that it locks for now is not immutable', async () => {
    const object = await guarded(({ object }) =>
      object.data.a === '1' ? undefined : 'a cannot be changed while a backup runs',
    );
    expect((await diagnose(cluster, edited(object, { 'data.a': '2' }))).verdict).toBe('invalid');
  });

  test("the operator's wordings overrule what its words suggest", async () => {
    const object = await guarded(({ object }) =>
      object.data.a === '1' ? undefined : 'a cannot be changed while a backup runs',
    );
    const [told] = loadClusters([], { KUBECONFIG: kubeconfig }, [{ phrase: 'while a backup runs' }]).all;
    expect(await diagnose(told, edited(object, { 'data.a': '2' }))).toMatchObject({
      verdict: 'immutable',
      fields: [{ path: 'data.a' }],
    });
  });

  test('a freeze of all updates is not immutability', async () => {
    const object = await guarded(() => 'no deployments on Fridays');
    expect(await diagnose(cluster, edited(object, { 'data.a': '2' }))).toMatchObject({
      verdict: 'invalid',
      validAsNew: true,
    });
  });

  test('a field is still narrowed down during a freeze', async () => {
    const object = await guarded(() => 'no deployments on Fridays', { immutable: true });
    const diagnosis = await diagnose(cluster, edited(object, { 'data.b': '2', 'metadata.labels.a': 'b' }));
    expect(diagnosis).toMatchObject({ verdict: 'immutable', basis: 'dry-run', fields: [{ path: 'data.b' }] });
  });

  test('when it is down, the server has not judged', async () => {
    const object = await guarded(() => undefined);
    const name = unique('down');
    const webhook = {
      name: 'down.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      clientConfig: { url: `https://127.0.0.1:${await freePort()}/` },
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': object.metadata.namespace } },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['configmaps'] }],
    };
    const kind = 'ValidatingWebhookConfiguration';
    await kube.apply({
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind,
      metadata: { name },
      webhooks: [webhook],
    });
    onTestFinished(() => kube.delete(kind, null, name));
    await expect
      .poll(() => diagnose(cluster, edited(object, { 'data.a': '2' })))
      .toMatchObject({ verdict: 'unknown', message: expect.stringContaining('Restore the webhook') });
  });

  test("where it guards creation too, the update's own words decide", async () => {
    const review = ({ object, oldObject }) =>
      oldObject ? (object.data.a === '1' ? undefined : 'a is immutable') : 'one is enough';
    const desired = edited(await guarded(review, {}, ['CREATE', 'UPDATE']), { 'data.a': '2' });
    expect(await diagnose(cluster, desired)).toMatchObject({
      verdict: 'immutable',
      validAsNew: null,
      fields: [{ path: 'data.a' }],
    });
  });

  test('a label that the applier adds outside Git is not taken for removed', async () => {
    const label = 'metadata.labels["kustomize.toolkit.fluxcd.io/name"]';
    const object = await guarded(
      ({ object }) => (object.metadata.labels ? undefined : 'labels are immutable'),
      { [label]: 'apps' },
    );
    expect((await diagnose(cluster, edited(object, { 'metadata.labels': undefined }))).verdict).toBe(
      'accepted',
    );
  });
});

test('a policy on updates that never looks at the old object is not immutability', async () => {
  const name = unique('policy');
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const rule = {
    apiGroups: ['apps'],
    apiVersions: ['v1'],
    operations: ['UPDATE'],
    resources: ['deployments'],
  };
  const desired = edited(await applied('Deployment', { 'metadata.name': name }), { 'spec.replicas': 9 });
  const spec = {
    matchConstraints: { resourceRules: [{ ...rule, resourceNames: [name] }] },
    validations: [{ expression: 'object.spec.replicas < 5' }],
  };
  const policy = { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata: { name }, spec };
  const binding = {
    ...policy,
    kind: 'ValidatingAdmissionPolicyBinding',
    spec: { policyName: name, validationActions: ['Deny'] },
  };
  await kube.apply([policy, binding]);
  onTestFinished(() => Promise.all([policy, binding].map(({ kind }) => kube.delete(kind, null, name))));
  await until('the policy', async () => (await diagnose(cluster, desired)).verdict !== 'accepted');
  expect(await diagnose(cluster, desired)).toMatchObject({ verdict: 'invalid', validAsNew: true });
});

describe('without the right to dry-run', () => {
  let reader;
  beforeAll(async () => {
    reader = clusterOf(
      await kube.kubeconfigWith([{ apiGroups: ['*'], resources: ['*'], verbs: ['get'] }], { namespace }),
    );
    await until('the role', () => reader.can('get', refOf(example('Pod')), namespace));
  });
  const hint = (object, ...reportedFields) => ({ ...refOf(object), reportedFields, enforcedBy: null });

  test('the table names the culprit, and a message that says only spec blames nothing more', async () => {
    const desired = edited(await applied('StatefulSet', { [TIER]: 'a', [POD_TIER]: 'a' }), {
      ...HARMLESS,
      [TIER]: 'b',
      [POD_TIER]: 'b',
    });
    const diagnosis = await diagnose(reader, desired, { hints: [hint(desired, 'spec')] });
    expect(diagnosis).toMatchObject({ verdict: 'immutable', basis: 'inferred', judged: false, code: 403 });
    expect(paths(diagnosis)).toEqual([TIER]);
    expect((await diagnose(cluster, reverted(diagnosis))).verdict).toBe('accepted');
  });

  test("the CRD's rules and the message about this object name the rest", async () => {
    const desired = edited(await applied('Widget'), {
      'spec.region': 'b',
      'spec.replicas': 2,
      'spec.low': 1,
    });
    const hints = [hint(desired, 'Low'), hint(example('Widget', namespace), 'spec.replicas')];
    expect(paths(await diagnose(reader, desired, { hints }))).toEqual(['spec.region', 'spec.low']);
  });

  test('a change that nothing speaks against is unknown, not accepted', async () => {
    const desired = edited(await applied('StatefulSet'), HARMLESS);
    expect(await diagnose(reader, desired)).toMatchObject({ verdict: 'unknown', fields: [] });
  });
});
