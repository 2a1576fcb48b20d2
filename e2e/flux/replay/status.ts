import type { JsonObject } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { listAt, mapAt, textAt } from '#lib/base/kube/read.ts';
import type { Kube } from '../../lab/index.ts';
import recorded from '../recorded/statuses.json' with { type: 'json' };

export type Recording = keyof typeof recorded.statuses;

export interface Particulars {
  revision: string;
  /** In place of the recorded message of `Ready`. */
  message?: string;
  inventory?: JsonObject;
}

const REVISION = /main@sha1:[\da-f]{40}/g;
/** These describe the recorded object alone. */
const LEFT_OUT = new Set([
  'history',
  'inventory',
  'lastAppliedRevision',
  'lastHandledReconcileAt',
  'observedGeneration',
]);

/** Gives an object a status that a real controller wrote, with this object's revision and message in it. */
export async function replayStatus(
  kube: Kube,
  { kind, metadata }: KubeObject,
  recording: Recording,
  { revision, message, inventory }: Particulars,
): Promise<void> {
  const whole = JSON.parse(
    JSON.stringify(recorded.statuses[recording]).replaceAll(REVISION, revision),
  ) as JsonObject;
  const observedGeneration = metadata.generation;
  const status = {
    ...Object.fromEntries(Object.entries(whole).filter(([key]) => !LEFT_OUT.has(key))),
    conditions: listAt(whole, 'conditions').map((condition) => ({
      ...mapAt(condition),
      ...(message && textAt(condition, 'type') === 'Ready' && { message }),
      observedGeneration,
      lastTransitionTime: new Date().toISOString().replace(/\.\d+/, ''),
    })),
    ...(recording.endsWith('ready') && { observedGeneration }),
    ...(inventory && { inventory, lastAppliedRevision: revision }),
  };
  await kube.patch(kind, metadata.namespace ?? null, `${metadata.name}/status`, { status });
}
