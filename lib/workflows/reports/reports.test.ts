import { afterAll, beforeAll, expect, test } from 'vitest';
import { pulumiLog } from '#e2e/pipelines/jobs.ts';
import { startApi, type TestApi } from '#lib/server/api/fixture.ts';
import { diagnoseOwner } from '#lib/workflows/incidents/diagnose-owner.ts';
import { followPlan } from '#lib/workflows/plans/follow.ts';

const SELECTOR =
  'The Deployment "web" is invalid: spec.selector: Invalid value: {"matchLabels":{"app":"new"}}: field is immutable';
let api: TestApi;

beforeAll(async () => {
  api = await startApi();
});

afterAll(() => api?.stop());

async function call(path: string, body?: object) {
  const response = await (body ? api.admin.post(path, body) : api.admin.fetch(path));
  return { code: response.status, ...(await response.json()) };
}

function report(name: string, text: string, outcome?: string, source = {}) {
  return call('/reports', { text, outcome, source: { name, ...source } });
}

async function diagnosed(name: string, text: string) {
  const { id } = (await report(name, text)).incidents[0];
  await diagnoseOwner(api.runtime, (await call(`/incidents/${id}`)).owner.id);
  const { items } = await call(`/incidents/${id}/remedies`);
  return {
    ...(await call(`/incidents/${id}`)),
    remedies: Object.fromEntries(items.map((one: { id: string }) => [one.id, one])),
  };
}

async function planned(incidentId: string, remedy: string, answers = {}) {
  const { id } = await call(`/incidents/${incidentId}/plans`, { remedy, answers });
  await followPlan(api.runtime, id);
  return call(`/plans/${id}`);
}

test('a log is an incident at once, a repeat is the same one, and a success resolves it until it is back', async () => {
  const [first, second] = await Promise.all(
    [1, 2].map(() => report('shop', SELECTOR, undefined, { cluster: 'prod' })),
  );
  const { id } = first.incidents[0];
  expect(second.incidents).toMatchObject([{ id }]);
  expect((await call('/incidents?q=shop')).items).toMatchObject([
    {
      id,
      cause: 'immutable-field',
      owner: { tool: 'pipeline', name: 'shop', cluster: 'prod' },
      resource: { name: 'web' },
    },
  ]);
  expect((await report('another', '', 'success')).incidents).toEqual([]);
  expect((await report('shop', '', 'SUCCEEDED')).incidents).toMatchObject([{ id, status: 'resolved' }]);
  expect((await report('shop', SELECTOR, 'failed')).incidents).toMatchObject([{ id, status: 'open' }]);
});

test("a success on one cluster leaves the same pipeline's incident on another", async () => {
  const { id } = (await report('fleet', SELECTOR, 'failure', { cluster: 'eu' })).incidents[0];
  await report('fleet', '', 'success', { cluster: 'us' });
  expect((await call(`/incidents/${id}`)).status).toBe('open');
});

test('a clean log without an outcome, or a cancelled run, neither opens nor resolves anything', async () => {
  const { id } = (await report('quiet', SELECTOR)).incidents[0];
  expect(await report('quiet', 'deployment.apps/error-pages configured\n')).toMatchObject({
    outcome: 'undecided',
  });
  expect(await report('quiet', 'Interrupted', 'canceled')).toMatchObject({ outcome: 'undecided' });
  expect((await call('/incidents?q=quiet')).items).toMatchObject([{ id, status: 'open' }]);
});

test('any other failure is stored too', async () => {
  expect(await diagnosed('odd', 'The runner lost its disk')).toMatchObject({
    cause: 'unknown',
    status: 'open',
  });
});

test('a failure in the middle of a long log is kept', async () => {
  const noise = 'configmap/settings unchanged\r\n'.repeat(2000);
  const { message, fields } = await diagnosed('long', `${noise}${SELECTOR}\r\n${noise}`);
  expect(message).toBe(SELECTOR);
  expect(fields).toMatchObject([{ path: 'spec.selector.matchLabels', desired: { app: 'new' } }]);
});

test('no credential of the log or of the repository reaches the database', async () => {
  const repository = 'https://job:hunter2-in-url@git.example.com/shop.git';
  await report('leaky', `export DB_PASSWORD=hunter2-in-log\n${SELECTOR}`, 'failure', { repository });
  const { db } = api.runtime;
  const rows = await Promise.all([
    db.incident.findMany(),
    db.owner.findMany(),
    db.pipeline.findMany(),
    db.auditEntry.findMany(),
    db.timelineEvent.findMany(),
  ]);
  const stored = JSON.stringify(rows, (_key, value) => (typeof value === 'bigint' ? String(value) : value));
  expect(stored).toContain('git.example.com/shop.git');
  expect(stored).not.toContain('hunter2');
});

test.each([
  ['no name', { text: SELECTOR, source: {} }, 400, 'source.name'],
  ['an empty log', { text: ' ', source: { name: 'bad' } }, 400, 'empty'],
  [
    'an unknown outcome',
    { text: SELECTOR, outcome: 'fine', source: { name: 'bad' } },
    400,
    'success, failure',
  ],
  ['a local repository', { text: SELECTOR, source: { name: 'bad', repository: './shop' } }, 400, 'https://'],
  ['a log past the limit', { text: 'x'.repeat(4 * 1024 * 1024), source: { name: 'bad' } }, 413, '4096 KiB'],
  [
    'too many failures',
    {
      text: Array.from({ length: 501 }, (_, at) => SELECTOR.replace('web', `web-${at}`)).join('\n'),
      source: { name: 'bad' },
    },
    413,
    '500 failures',
  ],
])('a report with %s is refused, and stores nothing', async (_what, body, code, detail) => {
  expect(await call('/reports', body)).toMatchObject({ code, detail: expect.stringContaining(detail) });
  expect(await api.runtime.db.owner.count({ where: { name: 'bad' } })).toBe(0);
});

test("a Chart's podInfoOnMount is explained without a cluster, with code for both ways out", async () => {
  const refusal =
    'CSIDriver.storage.k8s.io "disk.example.com" is invalid: spec.podInfoOnMount: Invalid value: true: field is immutable';
  const incident = await diagnosed('disks', pulumiLog('disk.example.com', refusal));
  expect(await call('/incidents?q=disks')).toMatchObject({ total: 1 });
  expect(incident.fields).toMatchObject([
    { path: 'spec.podInfoOnMount', live: false, desired: true, origin: null },
  ]);
  expect(incident.diagnosis.notes.slice(0, 2)).toEqual([
    expect.stringMatching(/Chart does not run a chart's hooks, as helm.v3.Release/),
    expect.stringContaining('Newer Kubernetes accepts this change'),
  ]);
  expect(incident.remedies['pulumi-replace']).toMatchObject({
    available: true,
    recommended: true,
    risk: { dataLoss: 'none' },
  });
  expect(incident.remedies['recreate-once']).toMatchObject({ available: false });

  const plan = await planned(incident.id, 'pulumi-replace');
  expect(plan).toMatchObject({
    status: 'unproven',
    needsAcknowledgement: false,
    steps: [{ diff: '', pullRequest: null }],
  });
  expect(plan.steps[0].manualPatch).toMatch(
    /replaceOnChanges = \["spec.podInfoOnMount"\].*deleteBeforeReplace = true.*new k8s.helm.v3.Release/s,
  );
  expect(await call(`/plans/${plan.id}/open`, { acknowledge: true })).toMatchObject({
    code: 409,
    detail: expect.stringContaining('by hand'),
  });
  const python = await planned(incident.id, 'pulumi-replace', { language: 'python' });
  expect(python.steps[0].manualPatch).toContain('opts.delete_before_replace = True');
  expect((await report('disks', '', 'success')).incidents).toMatchObject([
    { id: incident.id, status: 'resolved' },
  ]);
});

test('a claim that Thaw cannot see is never offered for deletion', async () => {
  const { remedies } = await diagnosed(
    'claims',
    'kubernetes:core/v1:PersistentVolumeClaim (data):\n error: PersistentVolumeClaim "data" is invalid: spec: Forbidden: spec is immutable after creation',
  );
  expect(Object.keys(remedies).filter((id) => remedies[id].available)).toEqual(['keep-live']);
});

test("a Pulumi Release's failure is Helm's, so Pulumi is not told to replace anything", async () => {
  const { remedies } = await diagnosed(
    'release',
    `error: Error: Helm Release shop/web: cannot patch "web" with kind Deployment: ${SELECTOR}`,
  );
  expect(remedies['pulumi-replace']).toMatchObject({
    available: false,
    reason: expect.stringContaining('Release'),
  });
  expect(remedies['recreate-once'].available).toBe(true);
});

test.each([
  ['namespace', { namespace: 'production' }, { namespace: 'staging' }],
  ['release', { release: 'shop' }, { release: 'shop-staging' }],
])('a success with another %s resolves nothing', async (key, production, staging) => {
  const { id } = (await report(`deploy-${key}`, SELECTOR, 'failure', production)).incidents[0];
  await report(`deploy-${key}`, '', 'success', staging);
  expect((await call(`/incidents/${id}`)).status).toBe('open');
  await report(`deploy-${key}`, '', 'success', production);
  expect((await call(`/incidents/${id}`)).status).toBe('resolved');
});
