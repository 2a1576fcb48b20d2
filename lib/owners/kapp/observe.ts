import type { KubeObject } from '#lib/base/kube/object.ts';
import { withoutCredentials } from '#lib/base/redact/text.ts';
import type { Observation, SourceSummary, SyncState } from '../types.ts';
import { type App, parseApp } from './schema.ts';

/** The fetch prints vendir's lock file, which has the commit of each Git source. */
const LOCKED_COMMIT = /^ +sha: "?([\da-f]{40,64})"?$/gm;

export function observe(object: KubeObject): Observation {
  const app = parseApp(object);
  const { metadata, spec, status } = app;
  const commits = Array.from(status.fetch.stdout.matchAll(LOCKED_COMMIT), ([, commit = '']) => commit);
  const revisions = status.lastAttemptedVersion ? [status.lastAttemptedVersion] : commits;
  const namespace =
    spec.deploy[0]?.kapp.intoNs || spec.cluster.namespace || spec.defaultNamespace || metadata.namespace;
  const isStopped = spec.paused || spec.canceled;
  return {
    state: stateOf(app, revisions),
    revisions,
    sources: sourcesOf(app),
    destination: {
      server: null,
      name: spec.cluster.kubeconfigSecretRef.name || null,
      namespace: namespace || null,
    },
    project: null,
    // kapp reports a success only once the objects are ready.
    healthy: null,
    heldBack: isStopped ? `The ${object.kind} is paused or canceled. Unset that in its spec to go on.` : null,
  };
}

function stateOf({ metadata, status }: App, revisions: string[]): SyncState {
  // A PackageInstall repeats what its App says, and is the one that people know.
  if (metadata.ownerReferences.some(({ kind }) => kind === 'PackageInstall')) return { type: 'undecided' };
  const holding = status.conditions.filter((condition) => condition.status === 'True');
  const failed = holding.find(({ type }) => type === 'ReconcileFailed');
  if (failed) {
    return {
      type: 'failing',
      failures: [{ message: status.usefulErrorMessage || failed.message, object: null }],
      attempt: [status.observedGeneration, ...revisions].join(' '),
      retries: Math.max(0, status.consecutiveReconcileFailures - 1),
      inventory: [],
    };
  }
  // Every retry swaps all conditions for `Reconciling`, which says nothing.
  const hasSucceeded = holding.some(({ type }) => type === 'ReconcileSucceeded');
  return { type: hasSucceeded && status.observedGeneration >= metadata.generation ? 'in-sync' : 'undecided' };
}

function sourcesOf({ spec }: App): SourceSummary[] {
  return spec.fetch
    .filter(({ git }) => git.url)
    .map(({ git }) => ({
      repository: withoutCredentials(git.url),
      path: git.subPath || null,
      chart: null,
      // vendir checks a branch out by its name on the remote.
      targetRevision: git.ref.replace(/^origin\//, '') || git.refSelection.semver.constraints || null,
    }));
}
