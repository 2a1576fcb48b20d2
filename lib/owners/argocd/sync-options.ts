import type { KubeObject } from '#lib/base/kube/object.ts';
import { listAt, mapAt } from '#lib/base/kube/read.ts';

export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
export const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';
/** Without it an Application that ignores a field reads Synced, and fails again on the next commit. */
export const RESPECT_IGNORES = 'RespectIgnoreDifferences=true';

/** The entries of a comma-separated annotation. */
export function optionsOf(object: KubeObject | null, annotation: string = SYNC_OPTIONS): string[] {
  const text = object?.metadata.annotations?.[annotation] ?? '';
  return text.split(',').flatMap((option) => option.trim() || []);
}

export function appOptions(app: KubeObject): string[] {
  return listAt(app, 'spec', 'syncPolicy', 'syncOptions').filter((option) => typeof option === 'string');
}

export function prunesAutomatically(app: KubeObject): boolean {
  const { enabled, prune } = mapAt(app, 'spec', 'syncPolicy', 'automated');
  return prune === true && enabled !== false;
}

export function prunes(app: KubeObject, live: KubeObject): boolean {
  const options = [...appOptions(app), ...optionsOf(live)];
  const held = options.includes('Prune=false') || options.includes('Prune=confirm');
  return prunesAutomatically(app) && !held;
}

export const COMPARE_OPTIONS = 'argocd.argoproj.io/compare-options';
