import { isJsonObject, type JsonObject } from './json.ts';
import type { KubeObject } from './object.ts';
import { setAt } from './path.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const PATH = ['metadata', 'annotations', LAST_APPLIED];

/** What a client-side apply last sent; null without a readable annotation. */
export function lastApplied(live: KubeObject, annotation = LAST_APPLIED): JsonObject | null {
  try {
    const applied: unknown = JSON.parse(live.metadata.annotations?.[annotation] ?? 'null');
    return isJsonObject(applied) ? applied : null;
  } catch {
    return null;
  }
}

/** The object as a client-side apply sends it. */
export function withLastApplied(desired: KubeObject): KubeObject {
  return setAt(desired, PATH, `${JSON.stringify(setAt(desired, PATH, undefined))}\n`);
}
