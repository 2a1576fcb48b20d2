import type { JsonObject } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { listAt, mapAt, textAt } from '#lib/base/kube/read.ts';
import type { Kube } from '../../lab/index.ts';
import recorded from '../recorded/statuses.json' with { type: 'json' };

export type Recording = keyof typeof recorded.statuses;

interface Particulars {
  version: string;
  digest: string;
  /** In place of the recorded refusal. */
  refusal?: string | null;
}

/** Flux's own words, up to where it quotes Helm or the API server. */
const PREAMBLE =
  /^(?:Helm upgrade failed for release \S+ with chart \S+|.*unable to determine cluster state): /;

/** Gives a HelmRelease a status that helm-controller wrote, with this one's attempt and refusal in it. */
export async function replayStatus(
  kube: Kube,
  { kind, metadata }: KubeObject,
  recording: Recording,
  { version, digest, refusal }: Particulars,
): Promise<void> {
  const { inventory: _inventory, history: _history, ...whole }: JsonObject = recorded.statuses[recording];
  const observedGeneration = metadata.generation;
  const conditions = listAt(whole, 'conditions').map((condition) => {
    const preamble = PREAMBLE.exec(textAt(condition, 'message') ?? '')?.[0];
    return {
      ...mapAt(condition),
      ...(preamble && refusal && { message: preamble + refusal }),
      observedGeneration,
    };
  });
  const status = {
    failures: null,
    upgradeFailures: null,
    ...whole,
    conditions,
    observedGeneration,
    lastAttemptedGeneration: observedGeneration,
    lastAttemptedRevision: version,
    lastAttemptedConfigDigest: digest,
  };
  await kube.patch(kind, metadata.namespace ?? null, `${metadata.name}/status`, { status });
}
