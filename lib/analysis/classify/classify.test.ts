import { describe, expect, test } from 'vitest';
import { classify, splitByObject } from './classify.ts';

const SELECTOR =
  'Deployment.apps "web" is invalid: spec.selector: Invalid value: {"matchLabels":{"app":"b"}}: field is immutable';
const DENIAL = 'admission webhook "guard.example.com" denied the request: spec.zone is immutable';

const findings = (text: string) => classify(text).findings;
const objects = (text: string) => findings(text).map(({ kind, namespace, name }) => [kind, namespace, name]);

describe('the object', () => {
  test('a refusal by the API server gives the object, the field and the enforcer', () => {
    expect(findings(SELECTOR)).toEqual([
      {
        kind: 'Deployment',
        group: 'apps',
        name: 'web',
        namespace: null,
        reportedFields: ['spec.selector'],
        enforcedBy: 'apiserver',
      },
    ]);
  });

  test('what the text does not say is null', () => {
    expect(findings(DENIAL)).toEqual([
      {
        kind: null,
        group: null,
        name: null,
        namespace: null,
        reportedFields: ['spec.zone'],
        enforcedBy: 'webhook',
      },
    ]);
  });

  test.each([
    ['Helm 3', null, 'Error: UPGRADE FAILED: cannot patch "db" with kind Queue: '],
    ['Helm 4', 'shop', 'server-side apply failed for object shop/db example.com/v1, Kind=Queue: '],
    ['Flux', 'shop', 'Queue/shop/db dry-run failed (Forbidden): '],
    ['an old Flux', 'shop', 'Queue/shop/db dry-run failed, reason: spec.zone is immutable, error: '],
    ["Argo CD's diff", null, 'error running server side apply in dryrun mode for resource Queue/db: '],
    [
      'kubectl apply',
      'shop',
      'GroupVersionKind: "example.com/v1, Kind=Queue"\nName: "db", Namespace: "shop"\nfor: "a.yaml": ',
    ],
    ['kubectl edit', null, 'error: queues.example.com "db" could not be patched: '],
    [
      'kapp',
      'shop',
      'kapp: Error: update queue/db (example.com/v1) namespace: shop:\n  API server says:\n    ',
    ],
    ['Pulumi', null, '  kubernetes:example.com/v1:Queue (db):\n    error: update failed: '],
    ['an operator', 'shop', 'failed to reconcile Queue shop/db: '],
    ['Config Sync', 'shop', 'KNV2009: failed to apply Queue.example.com, shop/db: '],
    ["Argo CD's table", 'shop', 'example.com  Queue  shop  db  OutOfSync  Healthy  '],
    [
      'a Flux that repeats the reason',
      'shop',
      'Queue/shop/db dry-run failed, reason: spec.zone is immutable: ',
    ],
    [
      'a kubectl that quotes the live object',
      'shop',
      `Error from server (cannot make changes to immutable field(s): [spec.zone]): error when applying patch:\n{}\nto:\nGroupVersionKind: "example.com/v1, Kind=Queue"\nName: "db", Namespace: "shop"\nObject: &{map["note":"${'is immutable '.repeat(50)}"]}\nfor: "a.yaml": `,
    ],
  ])('%s names the object that a webhook does not', (_, namespace, wrapping) => {
    expect(objects(wrapping + DENIAL)).toEqual([['Queue', namespace, 'db']]);
  });

  test("the server's name outranks Pulumi's logical one", () => {
    const failures = splitByObject(`kubernetes:apps/v1:Deployment (front):\n  error: ${SELECTOR}`);
    expect(failures.map(({ finding }) => finding.name)).toEqual(['web']);
  });

  test("Argo CD's log keys give the namespace", () => {
    const log = `level=info msg=${JSON.stringify(SELECTOR)} kind=Deployment name=web namespace=shop phase=Sync`;
    expect(objects(log)).toEqual([['Deployment', 'shop', 'web']]);
  });

  test("Terraform's headings give the object and the field", () => {
    const log = `│ Error: Kubernetes API Error: Invalid Job [seed]\n│\n│   with kubernetes_manifest.seed,\n╵\n╷\n│ Error: spec.completions\n│\n│ Invalid value: 2: field is immutable\n╵`;
    expect(findings(log)).toMatchObject([
      { kind: 'Job', name: 'seed', reportedFields: ['spec.completions'] },
    ]);
  });

  test.each([
    ['backuppolicies', 'BackupPolicy'],
    ['kafkatopics', 'KafkaTopic'],
    ['volumesnapshotclasses', 'VolumeSnapshotClass'],
    ['postgreses', 'Postgres'],
  ])('the custom plural %s becomes %s', (plural, kind) => {
    expect(objects(`${plural}.example.com "db" could not be patched: ${DENIAL}`)).toEqual([
      [kind, null, 'db'],
    ]);
  });

  test.each([
    [
      'StatefulSet',
      "spec: Forbidden: updates to statefulset spec for fields other than 'replicas' are forbidden",
    ],
    ['Pod', 'spec: Forbidden: pod updates may not change fields other than the image'],
    ['Queue', 'Queue.example.com is invalid: spec: Invalid value: "object": spec is immutable'],
  ])('a %s is recognised without its name', (kind, text) => {
    expect(findings(text)).toMatchObject([{ kind, name: null, reportedFields: ['spec'] }]);
  });

  test("a volume's source tells the kind", () => {
    expect(findings('spec.persistentvolumesource is immutable after creation')).toMatchObject([
      { kind: 'PersistentVolume', enforcedBy: 'apiserver' },
    ]);
  });

  test("the source of a provider's event gives the group and the kind", () => {
    const event =
      'Warning  CannotUpdateExternalResource  2m  managed/mq.example.com/v1beta1, kind=queuepolicy  cannot change the value of the argument "zone"';
    expect(findings(event)).toMatchObject([{ kind: 'QueuePolicy', group: 'mq.example.com', name: null }]);
  });

  test("kubectl's last lines give the name, but a reference inside a diff does not", () => {
    const place = 'Name: "db", Namespace: "shop"';
    expect(objects(`${place}\nfor: "a.yaml": ${DENIAL}`)).toEqual([[null, 'shop', 'db']]);
    expect(splitByObject(`${SELECTOR}\n- SecretRef: {${place}}`)).toHaveLength(1);
  });

  test('a plural becomes its kind', () => {
    const text = `configmaps "a" is forbidden: ValidatingAdmissionPolicy 'p' with binding 'b' denied request: data.mode is immutable`;
    expect(findings(text)).toMatchObject([
      { kind: 'ConfigMap', enforcedBy: 'policy', reportedFields: ['data.mode'] },
    ]);
  });
});

describe('several failures', () => {
  test("kubectl's next refusal is no part of the one before", () => {
    const log = `admission webhook "a" denied the request: cannot change region\nThe ${SELECTOR}`;
    expect(findings(log).map(({ reportedFields }) => reportedFields)).toEqual([
      ['region'],
      ['spec.selector'],
    ]);
  });

  const port = 'Service "web" is invalid: spec.ports[0].port: Invalid value: 0: must be between 1 and 65535';

  test.each([' && ', ',', '\n'])('objects joined by %j each get their own cause and text', (joint) => {
    expect(splitByObject(port + joint + SELECTOR)).toMatchObject([
      {
        cause: 'schema-validation',
        finding: { kind: 'Service' },
        text: expect.not.stringContaining('Deployment'),
      },
      { cause: 'immutable-field', finding: { kind: 'Deployment' }, text: SELECTOR },
    ]);
    expect(objects(port + joint + SELECTOR)).toEqual([['Deployment', null, 'web']]);
  });

  test('retries give one finding, with the most that any of them told', () => {
    const log = [SELECTOR, `Deployment/shop/web dry-run failed (Invalid): ${SELECTOR}`, SELECTOR].join('\n');
    expect(objects(log)).toEqual([['Deployment', 'shop', 'web']]);
  });

  test('the same name in two namespaces is two objects', () => {
    const log = ['a', 'b']
      .map((namespace) => `Deployment/${namespace}/web dry-run failed: ${SELECTOR}`)
      .join('\n');
    expect(findings(log).map(({ namespace }) => namespace)).toEqual(['a', 'b']);
  });

  test('an unnamed denial beside a named object is a finding of its own', () => {
    expect(findings(`${SELECTOR}\nError from server: ${DENIAL}`).map(({ name }) => name)).toEqual([
      'web',
      null,
    ]);
  });

  test("a Status's causes repeat its message and add no finding", () => {
    const causes = [{ message: 'Invalid value: {}: field is immutable', field: 'spec.selector' }];
    expect(findings(JSON.stringify({ message: SELECTOR, details: { causes } }))).toEqual(findings(SELECTOR));
  });

  test('only the immutable fields of a list are reported', () => {
    const text =
      'Service "a" is invalid: [spec.ports: Required value, spec.clusterIPs[0]: Invalid value: []string(nil): may not change once set, spec.ipFamilies[0]: Invalid value: []core.IPFamily{"IPv6"}: may not change once set]';
    expect(findings(text)[0]!.reportedFields).toEqual(['spec.clusterIPs[0]', 'spec.ipFamilies[0]']);
  });
});

describe('cut messages', () => {
  test('a cut start loses only the object', () => {
    expect(findings(SELECTOR.slice(SELECTOR.indexOf('spec')))).toMatchObject([
      { name: null, reportedFields: ['spec.selector'] },
    ]);
  });

  test("the tail of a value in the server's own types tells who refused", () => {
    expect(findings('Tolerations:[]core.Toleration(nil)}}: field is immutable')).toMatchObject([
      { kind: null, enforcedBy: 'apiserver' },
    ]);
  });

  test("a Job's template that is cut before the reason is still recognised", () => {
    const text =
      'Job.batch "a" is invalid: spec.template: Invalid value: core.PodTemplateSpec{ObjectMeta:v1.Obj';
    expect(findings(text)).toMatchObject([{ name: 'a', reportedFields: ['spec.template'] }]);
  });

  test('another value that is cut before the reason is not guessed at', () => {
    expect(classify('Pod "a" is invalid: spec.affinity: Invalid value: {"node').cause).toBe('unknown');
  });

  test('an abridged value hides neither the reason nor the next object', () => {
    const text = `Job.batch "a" is invalid: [spec.template: Invalid value: core.PodTemplateSpec{Name:"a, ...: field is immutable] && ${SELECTOR}`;
    expect(findings(text).map(({ name }) => name)).toEqual(['a', 'web']);
  });
});

describe('wordings from the settings', () => {
  const text = 'admission webhook "guard.example.com" denied the request: Pick a  NEW queue for that';

  test('a phrase makes a denial an immutable field', () => {
    expect(classify(text).cause).toBe('webhook-denial');
    expect(classify(text, { wordings: [{ phrase: 'pick a new queue', field: 'spec.zone' }] })).toMatchObject({
      cause: 'immutable-field',
      findings: [{ reportedFields: ['spec.zone'], enforcedBy: 'webhook' }],
    });
  });

  test('a phrase can be held to one webhook, and is never a pattern', () => {
    const wordings = [
      { phrase: 'pick a new queue', webhook: 'other.example.com' },
      { phrase: 'pick .* queue' },
    ];
    expect(classify(text, { wordings }).cause).toBe('webhook-denial');
  });

  test('a phrase with a cause overrules a built-in wording', () => {
    const wordings = [{ phrase: 'zone is immutable', cause: 'change-freeze', hint: 'Wait for Monday.' }];
    expect(classify(DENIAL, { wordings })).toEqual({
      cause: 'change-freeze',
      hint: 'Wait for Monday.',
      findings: [],
    });
  });
});
