import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { haveCases, readCases } from '../../../bench/accuracy/cases.ts';
import { observe } from './observe.ts';

const failed = {
  group: 'apps',
  kind: 'Deployment',
  namespace: 'shop',
  name: 'web',
  status: 'SyncFailed',
  message: 'refused',
};

function application({
  sync = 'OutOfSync',
  compared = 'b',
  phase = 'Failed',
  spec = {},
  operation = {},
  conditions = [],
  resources = [],
} = {}) {
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'shop', namespace: 'team' },
    spec: { source: { repoURL: 'https://bot:hunter2@git.test/a/b' }, syncPolicy: { automated: {} }, ...spec },
    status: {
      sync: { status: sync, revision: compared },
      conditions,
      resources,
      operationState: {
        phase,
        startedAt: 't',
        syncResult: { revision: 'b', resources: [failed] },
        ...operation,
      },
    },
  };
}

const stateOf = (options) => observe(application(options)).state;
const ignoring = { ignoreDifferences: [{ group: 'apps', kind: 'Deployment' }] };

test('a failure is the same attempt while it is retried and after it has given up', () => {
  const retrying = stateOf({ phase: 'Running', operation: { retryCount: 1 } });
  expect(retrying).toMatchObject({
    type: 'failing',
    retries: 1,
    failures: [{ object: { kind: 'Deployment', name: 'web' } }],
  });
  expect(stateOf({ operation: { retryCount: 5 } }).attempt).toBe(retrying.attempt);
});

test('the moment between two retries is evidence of nothing', () => {
  const operation = { message: 'Retrying operation. Attempt #2', syncResult: undefined };
  expect(stateOf({ phase: 'Running', operation }).type).toBe('undecided');
});

test('a Failed phase that a revert left behind is no failure', () => {
  expect(stateOf({ sync: 'Synced', compared: 'c' }).type).toBe('in-sync');
});

test('a failure is outdated once a newer commit waits for its sync', () => {
  expect(stateOf()).toMatchObject({ type: 'failing', isOutdated: false });
  expect(stateOf({ compared: 'c' })).toMatchObject({ type: 'failing', isOutdated: true });
});

test('a cluster-scoped object has no namespace, although the result of the sync gives it one', () => {
  const binding = { group: 'rbac.authorization.k8s.io', kind: 'ClusterRoleBinding', name: 'web' };
  const app = application({
    operation: { syncResult: { revision: 'b', resources: [{ ...failed, ...binding }] } },
  });
  app.status.resources = [binding];
  expect(observe(app).state.failures[0].object).toEqual({ ...binding, namespace: null });
});

test('a Failed phase is stale too when only inline values have changed since', () => {
  const app = application({ sync: 'Synced' });
  app.status.sync.comparedTo = { source: { helm: { values: 'a: 1' } } };
  app.status.operationState.syncResult.source = { helm: { values: 'a: 2' } };
  expect(observe(app).state.type).toBe('in-sync');
});

test('an ignore rule settles a failure only when syncs respect it', () => {
  expect(stateOf({ sync: 'Synced', compared: 'c', spec: ignoring }).type).toBe('undecided');
  expect(stateOf({ sync: 'Synced', spec: ignoring }).type).toBe('failing');
  const syncPolicy = { syncOptions: ['RespectIgnoreDifferences=true'] };
  expect(stateOf({ sync: 'Synced', spec: { ...ignoring, syncPolicy } }).type).toBe('in-sync');
});

test('an ignore rule that selects by a glob hides a failure like any other', () => {
  const spec = { ignoreDifferences: [{ group: 'app*', kind: 'Deploy*' }] };
  expect(stateOf({ sync: 'Synced', compared: 'c', spec }).type).toBe('undecided');
});

test('a failed comparison is a failure although the last sync succeeded', () => {
  const conditions = [{ type: 'ComparisonError', message: 'dry-run refused' }];
  expect(stateOf({ sync: 'Unknown', phase: 'Succeeded', conditions }).failures).toEqual([
    { message: 'dry-run refused', object: null },
  ]);
});

test('retries of an old commit are named as what holds a merge back', () => {
  const operation = { retryCount: 3, operation: { retry: { limit: -1 } } };
  expect(observe(application({ phase: 'Running', compared: 'c', operation })).heldBack).toContain(
    'terminate-op team/shop',
  );
});

test('so is a sync of an old commit that waits for a pruned claim', () => {
  const operation = { message: 'waiting for deletion of /PersistentVolumeClaim/data' };
  expect(observe(application({ phase: 'Running', compared: 'c', operation })).heldBack).toContain(
    'terminate-op',
  );
});

test('a failure is stale once only an object that is not pruned differs', () => {
  const leftover = { kind: 'ConfigMap', name: 'old', status: 'OutOfSync', requiresPruning: true };
  expect(stateOf({ compared: 'c', resources: [leftover] }).type).toBe('in-sync');
  expect(stateOf({ compared: 'c', phase: 'Succeeded', resources: [leftover] }).type).toBe('in-sync');
  const blocked = { ...failed, status: 'OutOfSync' };
  expect(stateOf({ compared: 'c', resources: [leftover, blocked] }).type).toBe('failing');
});

test("a repository's credentials are dropped", () => {
  expect(observe(application()).sources[0].repository).toBe('https://git.test/a/b');
});

test('an Application with no status, or a mangled one, is undecided', () => {
  for (const status of [
    undefined,
    null,
    'x',
    { sync: [], conditions: 7, operationState: { syncResult: 1 } },
  ]) {
    expect(observe({ ...application(), status }).state.type).toBe('undecided');
  }
});

describe.skipIf(!haveCases)('statuses recorded from Argo CD (needs ../shared/cases)', () => {
  test('each reads as what really happened', () => {
    const stillFailing = ['job', 'replace', 'retrying', 'ssa-force', 'ssdiff'];
    const rows = readCases(
      'argocd-statuses.jsonl',
      z.looseObject({ scenario: z.string(), stage: z.string() }),
    );
    expect(rows.length).toBeGreaterThan(0);
    for (const { scenario, stage, application: recorded } of rows) {
      const fails = stage === 'broken' || (stage !== 'healthy' && stillFailing.includes(scenario));
      const unsound = scenario === 'ignore' && { remedy: 'undecided', 'unrelated-commit': 'failing' }[stage];
      expect(observe(recorded).state.type, `${scenario} at ${stage}`).toBe(
        unsound || (fails ? 'failing' : 'in-sync'),
      );
    }
  });
});

test.each([
  ['waiting for healthy state of /PersistentVolumeClaim/data-v2', 16, 'failing'],
  ['waiting for healthy state of /PersistentVolumeClaim/data-v2', 14, 'undecided'],
  ['waiting for completion of hook batch/Job/copy', 600, 'undecided'],
])('a sync that is %s after %i minutes is %s', (message, minutes, type) => {
  const startedAt = new Date(Date.now() - minutes * 60_000).toISOString();
  const operation = { message, startedAt, syncResult: { revision: 'b', resources: [] } };
  expect(stateOf({ phase: 'Running', operation }).type).toBe(type);
});
