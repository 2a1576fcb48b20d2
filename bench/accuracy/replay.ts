import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { type Kube, startControlPlane, until } from '#e2e/lab/index.ts';
import { diagnose } from '#lib/analysis/diagnose/diagnose.ts';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { type KubeObject, refKey, refOf, versionOf } from '#lib/base/kube/object.ts';
import { setAt } from '#lib/base/kube/path.ts';
import { loadClusters } from '#lib/clients/cluster/clusters.ts';
import { resourcePath } from '#lib/clients/cluster/discovery.ts';
import type { ApplyMode, Cluster } from '#lib/clients/cluster/types.ts';
import { readCases } from './cases.ts';
import { needsDefaultClass, prepare, type RecordedCase, recordedCaseSchema, stage } from './stage.ts';

export interface Replayed {
  id: string;
  applier: ApplyMode['type'];
  expected: { verdict: Diagnosis['verdict']; fields: string[] };
  /** With the right to dry-run, and with the right to read only. */
  got: Record<'dry-run' | 'read-only', { verdict: Diagnosis['verdict']; fields: string[] }>;
  dryRuns: number;
  /** Whether the object is accepted once its `reverts` are applied. */
  revertsWork: boolean;
}

export interface Replay {
  cases: Replayed[];
  /** The objects that appeared, went or changed while Thaw was asking. */
  touched: string[];
}

const MODES: ApplyMode[] = [
  { type: 'server-side', manager: 'kubectl' },
  { type: 'client-side', manager: 'kubectl-client-side-apply' },
];
const EXACT_LEAVES = 0.95;
const limit = pLimit(8);

/** Replays recorded.jsonl on control planes of its own, under both kinds of apply. */
export async function replayRecorded(): Promise<Replay> {
  const cases = readCases('recorded.jsonl', recordedCaseSchema);
  const ranges = Map.groupBy(cases, ({ needs }) =>
    needs === 'dual-stack cluster' ? '10.96.0.0/16,fd00:96::/112' : '10.96.0.0/16',
  );
  const replays = await Promise.all([...ranges].map(([range, some]) => replayOn(range, some)));
  return { cases: replays.flatMap((it) => it.cases), touched: replays.flatMap((it) => it.touched) };
}

async function replayOn(serviceRange: string, cases: RecordedCase[]): Promise<Replay> {
  await using stack = new AsyncDisposableStack();
  const { kube, kubeconfig, stop } = await startControlPlane({ serviceRange });
  stack.defer(stop);
  await prepare(kube, cases, stack);
  const admin = clusterOf(kubeconfig);
  const reader = clusterOf(
    await kube.kubeconfigWith([{ apiGroups: ['*'], resources: ['*'], verbs: ['get'] }]),
  );

  const replay: Replay = { cases: [], touched: [] };
  for (const mode of MODES) {
    const put = async (it: RecordedCase): Promise<void> =>
      stage(kube, it, mode, await collectionOf(admin, it.before));
    await limit.map(
      cases.filter((it) => !needsDefaultClass(it)),
      put,
    );
    await limit.map(cases.filter(needsDefaultClass), put);

    const before = await snapshot(admin);
    replay.cases.push(...(await limit.map(cases, (it) => replayCase(it, mode, admin, reader))));
    replay.touched.push(...before.symmetricDifference(await snapshot(admin)));

    if (mode === MODES.at(-1)) break;
    const staged = cases.flatMap((it) => [it.before, ...(needsDefaultClass(it) ? it.setup : [])]);
    await limit.map(staged, (object) => remove(kube, object));
  }
  return replay;
}

async function replayCase(
  it: RecordedCase,
  mode: ApplyMode,
  admin: Cluster,
  reader: Cluster,
): Promise<Replayed> {
  let dryRuns = 0;
  const counting: Cluster = {
    ...admin,
    dryRunUpdate: (...request) => ((dryRuns += 1), admin.dryRunUpdate(...request)),
    dryRunCreate: (...request) => ((dryRuns += 1), admin.dryRunCreate(...request)),
    dryRunPatch: (...request) => ((dryRuns += 1), admin.dryRunPatch(...request)),
  };
  // No mode is passed: finding the applier is part of the task.
  const diagnosis = await diagnose(counting, it.after);
  const reverted = diagnosis.reverts.reduce(
    (object, { path, value }) => setAt(object, path, value),
    it.after,
  );
  const summary = ({ verdict, fields }: Diagnosis): Replayed['expected'] => ({
    verdict,
    fields: fields.map(({ path }) => path).toSorted(),
  });
  const verdict = (mode.type === 'client-side' && it.clientVerdict) || it.verdict;
  return {
    id: it.id,
    applier: mode.type,
    expected: { verdict, fields: verdict === 'immutable' ? it.changed.toSorted() : [] },
    got: { 'dry-run': summary(diagnosis), 'read-only': summary(await diagnose(reader, it.after)) },
    dryRuns,
    revertsWork:
      diagnosis.verdict !== 'immutable' || (await diagnose(admin, reverted)).verdict === 'accepted',
  };
}

function clusterOf(kubeconfig: string): Cluster {
  const { all, problems } = loadClusters([{ name: 'lab', requestsPerSecond: 1000 }], {
    KUBECONFIG: kubeconfig,
  });
  if (!all[0]) throw new Error(problems[0]?.message);
  return all[0];
}

async function collectionOf(cluster: Cluster, object: KubeObject): Promise<string> {
  const served = (): ReturnType<Cluster['resource']> =>
    cluster.resource(refOf(object), versionOf(object.apiVersion));
  return resourcePath(await until(`${object.kind} to be served`, served), object.metadata.namespace);
}

async function remove(kube: Kube, object: KubeObject): Promise<void> {
  const { kind, namespace, name } = refOf(object);
  const type = `${object.apiVersion}/${kind}`;
  await kube.delete(type, namespace, name, { gracePeriodSeconds: 0, propagationPolicy: 'Background' });
  await until(`${kind} ${name} to go`, async () => {
    if (!(await kube.find(type, namespace, name))) return true;
    // The controllers that would lift these do not run.
    if (kind === 'Namespace')
      await kube.request('PUT', `/api/v1/namespaces/${name}/finalize`, { metadata: { name } });
    else await kube.patch(type, namespace, name, { metadata: { finalizers: null } });
    return false;
  });
}

/** Every stored object with its version, but for the API server's own lease and the events that it writes. */
async function snapshot(cluster: Cluster): Promise<Set<string>> {
  const stored = (await cluster.resources()).filter(
    ({ kind }) => !/Review$|^(?:Binding|ComponentStatus)$/.test(kind),
  );
  const objects = (await limit.map(stored, (type) => cluster.list(type))).flat();
  return new Set(
    objects
      .filter(({ kind, metadata }) => !(['Lease', 'Event'].includes(kind) && metadata.namespace !== 'demo'))
      .map((object) => `${refKey(refOf(object))}@${object.metadata.resourceVersion}`),
  );
}

export function scoreReplay(cases: Replayed[]): {
  wrongVerdicts: Replayed[];
  immutable: Replayed[];
  inexact: Replayed[];
} {
  const immutable = cases.filter(({ expected }) => expected.verdict === 'immutable');
  return {
    wrongVerdicts: cases.filter(({ expected, got }) => expected.verdict !== got['dry-run'].verdict),
    immutable,
    inexact: immutable.filter(({ expected, got }) => !isDeepStrictEqual(expected, got['dry-run'])),
  };
}

/** Prints the figures, and fails the process on a missed target. */
export async function replay(): Promise<void> {
  const { cases, touched } = await replayRecorded();
  for (const [applier, some] of Map.groupBy(cases, (it) => it.applier)) {
    const { wrongVerdicts, immutable, inexact } = scoreReplay(some);
    const runs = immutable.map(({ dryRuns }) => dryRuns).toSorted((a, b) => a - b);
    const inferred = some.filter(({ got }) => got['read-only'].verdict === 'immutable');
    const caught = inferred.filter(({ expected }) => expected.verdict === 'immutable');
    const unsound = immutable.filter(({ revertsWork }) => !revertsWork);
    console.log(`recorded.jsonl replayed, ${applier} apply
  verdict right         ${some.length - wrongVerdicts.length} of ${some.length}
  exact leaves          ${immutable.length - inexact.length} of ${immutable.length}
  reverts accepted      ${immutable.length - unsound.length} of ${immutable.length}
  dry-runs when blocked median ${runs[runs.length >> 1]}, most ${runs.at(-1)}
  read-only, no message ${caught.length} of ${immutable.length} inferred, ${inferred.length - caught.length} false alarms`);
    const falseAlarms = inferred.filter((it) => !caught.includes(it));
    for (const { id, expected, got } of new Set([...wrongVerdicts, ...inexact, ...unsound, ...falseAlarms])) {
      console.log(`  missed ${id}: expected ${JSON.stringify(expected)}, got ${JSON.stringify(got)}`);
    }
    if (wrongVerdicts.length > 0 || inexact.length > immutable.length * (1 - EXACT_LEAVES))
      process.exitCode = 1;
  }
  console.log(`objects changed by the replay: ${touched.join(', ') || 'none'}`);
  if (touched.length > 0) process.exitCode = 1;
}
