import { isDeepStrictEqual } from 'node:util';
import type { ObjectRef } from '#lib/base/kube/object.ts';
import type { Failure, Observation, SyncState } from '../types.ts';
import { selects } from './patterns.ts';
import type { ApplicationStatus } from './status.ts';
import { RESPECT_IGNORES } from './sync-options.ts';

type Status = ApplicationStatus['status'];
type Resource = Pick<Status['resources'][number], keyof ObjectRef>;

const BLOCKING_CONDITIONS = new Set(['ComparisonError', 'InvalidSpecError']);
/** A hook, such as a copy, may rightly take hours. */
const WAITING = /^waiting for (?:healthy state|deletion) of/;
const HANGS_AFTER_MS = 15 * 60_000;
const WAITING_TO_RETRY = /\. Retrying attempt #\d+/;

export function revisionsOf({ revision, revisions }: { revision: string; revisions: string[] }): string[] {
  return revisions.length > 0 ? revisions : [revision].filter(Boolean);
}

export function attemptedRevisions({ operationState }: Status): string[] {
  const attempted = revisionsOf(operationState.syncResult);
  return attempted.length > 0 ? attempted : revisionsOf(operationState.operation.sync);
}

/** How the sync stands, and the revisions that this is said of. */
export function syncStateOf({
  spec,
  status,
}: ApplicationStatus): Pick<Observation, 'state' | 'revisions' | 'hangsAt'> {
  const { sync, operationState } = status;
  const compared = revisionsOf(sync);
  const settled = (type: 'in-sync' | 'undecided'): ReturnType<typeof syncStateOf> => ({
    state: { type },
    revisions: compared,
  });

  // No sync starts while the comparison fails, so the last operation says nothing.
  const blocking = status.conditions.filter(({ type }) => BLOCKING_CONDITIONS.has(type));
  if (blocking.length > 0) {
    const failures = blocking.map(({ message }) => ({ message, object: null }));
    return { state: failing(status, failures, `comparison ${compared.join()}`, 0), revisions: compared };
  }

  const failures = operationFailures(status);
  const isApplied = sync.status === 'Synced' || hasOnlyLeftovers({ spec, status });
  if (failures.length === 0) {
    const running = operationState.phase === 'Running' || operationState.phase === 'Terminating';
    const hangsAt =
      running && WAITING.test(operationState.message)
        ? Date.parse(operationState.startedAt) + HANGS_AFTER_MS
        : Number.NaN;
    if (hangsAt <= Date.now()) {
      const message = `The sync does not end: it is still ${operationState.message}`;
      const revisions = attemptedRevisions(status);
      return {
        state: failing(
          status,
          [{ message, object: null }],
          `${operationState.startedAt} ${revisions.join()}`,
          0,
        ),
        revisions,
      };
    }
    if (hangsAt) return { ...settled('undecided'), hangsAt: new Date(hangsAt).toISOString() };
    return settled(!running && (isApplied || hasSyncedInFull(status)) ? 'in-sync' : 'undecided');
  }

  const revisions = attemptedRevisions(status);
  if (isApplied) {
    const respects = spec.syncPolicy.syncOptions.includes(RESPECT_IGNORES);
    const ignored = failures.some(
      ({ object }) => object && spec.ignoreDifferences.some((rule) => selects(rule, object)),
    );
    if (ignored && respects && !operationState.operation.sync.syncOptions.includes(RESPECT_IGNORES)) {
      return settled('in-sync');
    }
    // A stale failure. An ignore rule that syncs do not respect only hides it until the next commit.
    if (hasMovedOn(status)) return settled(ignored && !respects ? 'undecided' : 'in-sync');
  }
  const attempt = `${operationState.startedAt} ${revisions.join()}`;
  const state = failing(status, failures, attempt, operationState.retryCount);
  return {
    state: { ...state, isOutdated: hasMovedOn(status), seesNoDifference: sync.status === 'Synced' },
    revisions,
  };
}

function failing(
  { resources }: Status,
  failures: Failure[],
  attempt: string,
  retries: number,
): Extract<SyncState, { type: 'failing' }> {
  return { type: 'failing', failures, attempt, retries, inventory: resources.map(toRef) };
}

function operationFailures({ operationState, conditions, sync, resources }: Status): Failure[] {
  const { phase, message, syncResult, operation } = operationState;
  if (phase === 'Succeeded' || operation.sync.dryRun) return [];
  const failed = syncResult.resources.filter(
    ({ status, hookType, hookPhase }) =>
      status === 'SyncFailed' || (hookType && /Failed|Error/.test(hookPhase)),
  );
  if (failed.length > 0)
    return failed.map((one) => ({ message: one.message || message, object: failedObject(one, resources) }));
  if (phase === 'Failed' || phase === 'Error' || (phase === 'Running' && WAITING_TO_RETRY.test(message))) {
    return [{ message, object: null }];
  }
  const reported =
    phase === '' && sync.status !== 'Synced' ? conditions.filter(({ type }) => type === 'SyncError') : [];
  return reported.map((condition) => ({ message: condition.message, object: null }));
}

/** Whether the Application was compared with something newer than what failed: a commit, or its own source. */
function hasMovedOn(status: Status): boolean {
  if (!isDeepStrictEqual(attemptedRevisions(status), revisionsOf(status.sync))) return true;
  const now = status.sync.comparedTo;
  const then = status.operationState.syncResult;
  const [compared, attempted] = [now.sources ?? now.source, then.sources ?? then.source];
  return Boolean(compared && attempted) && !isDeepStrictEqual(compared, attempted);
}

/** A sync's result puts the destination namespace on cluster-scoped objects too. The inventory does not. */
function failedObject(result: Resource, inventory: Resource[]): ObjectRef {
  const { group, kind, name } = result;
  const clusterScoped = inventory.find(
    (one) => one.group === group && one.kind === kind && one.name === name && !one.namespace,
  );
  return toRef(clusterScoped ?? result);
}

function toRef({ group, kind, namespace, name }: Resource): ObjectRef {
  return { group, kind, namespace: namespace || null, name };
}

/** An object that differs at every render, or that is not pruned, reads OutOfSync for ever. Only a full sync that succeeds enters the history. */
function hasSyncedInFull({ history, sync, operationState }: Status): boolean {
  const last = history.at(-1);
  if (!last || sync.status !== 'OutOfSync' || operationState.phase !== 'Succeeded') return false;
  const [compared, synced] = [sync.comparedTo, last].map(({ source, sources }) => sources ?? source);
  return isDeepStrictEqual(revisionsOf(last), revisionsOf(sync)) && isDeepStrictEqual(compared, synced);
}

/** Where pruning is off, objects that have left Git keep the Application OutOfSync, and start no sync. */
function hasOnlyLeftovers({ spec, status: { resources, operationState } }: ApplicationStatus): boolean {
  const differing = resources.filter(({ status }) => status && status !== 'Synced');
  return (
    !spec.syncPolicy.automated?.prune &&
    operationState.phase !== 'Running' &&
    differing.length > 0 &&
    differing.every(({ requiresPruning }) => requiresPruning)
  );
}
