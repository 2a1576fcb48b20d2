import { writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { conditionOf } from '#lib/owners/flux/conditions.ts';
import type { Kube } from '../lab/index.ts';
import recorded from './recorded/statuses.json' with { type: 'json' };
import type { Recording } from './replay/status.ts';

const RELEASES = '/apis/helm.toolkit.fluxcd.io/v2/helmreleases';

function recordingOf(release: KubeObject): Recording | null {
  const { status, reason, message = '' } = conditionOf(release, 'Ready') ?? {};
  if (conditionOf(release, 'Stalled')) {
    return reason === 'RollbackSucceeded' ? 'rolled-back' : reason === 'UpgradeFailed' ? 'failed' : null;
  }
  if (reason === 'StateError') return 'drift-refused';
  if (message.startsWith("Running 'upgrade'") && conditionOf(release, 'Released')?.status === 'True')
    return 'upgrading';
  return status === 'True' && !conditionOf(release, 'Reconciling') ? 'ready' : null;
}

/** Keeps the last status of each kind that the real controller writes. Gives the function that saves them. */
export function recordStatuses(kube: Kube, recordedFrom: string): () => Promise<void> {
  const stopper = new AbortController();
  const statuses: Partial<Record<Recording, Json>> = {};
  const watching = (async () => {
    // The server ends a watch early on a kind that it has only just begun to serve.
    while (!stopper.signal.aborted) {
      for await (const { object } of kube.watch<KubeObject>(RELEASES, stopper.signal)) {
        const recording = recordingOf(object);
        if (recording) statuses[recording] = object.status;
      }
      await sleep(200);
    }
  })().catch((error: unknown) => {
    if (!stopper.signal.aborted) throw error;
  });
  return async () => {
    stopper.abort();
    await watching;
    const missing = Object.keys(recorded.statuses).filter((name) => !(name in statuses));
    if (missing.length > 0)
      throw new Error(`Nothing is recorded, since no test led to ${missing.join(', ')}.`);
    const file = new URL('recorded/statuses.json', import.meta.url);
    await writeFile(file, `${JSON.stringify({ recordedFrom, statuses }, null, 2)}\n`);
  };
}
