import type { KubeObject } from '#lib/base/kube/object.ts';
import { ranks, type SyncTask } from '../sync-rules.ts';
import { appOptions, optionsOf, SYNC_WAVE } from './sync-options.ts';

export const HOOK = 'argocd.argoproj.io/hook';
const PHASES = ['PreSync', 'Sync', 'PostSync'];
export const SYNC_PHASE = 1;

/** An index into the phases of a sync that succeeds; null for a hook of a failure or a deletion. */
export function phaseOf({ metadata: { annotations = {} } }: KubeObject): number | null {
  const named =
    annotations[HOOK] ??
    annotations['helm.sh/hook']
      ?.replaceAll(/pre-(?:install|upgrade)/g, 'PreSync')
      .replaceAll(/post-(?:install|upgrade)/g, 'PostSync');
  if (named === undefined || named === 'crd-install' || named === 'Skip') return SYNC_PHASE;
  const listed = String(named)
    .split(',')
    .map((phase) => phase.trim());
  const phase = PHASES.findIndex((one) => listed.includes(one));
  return phase === -1 ? null : phase;
}

export function waveOf({ metadata: { annotations = {} } }: KubeObject): number {
  const waves = [annotations[SYNC_WAVE], annotations['helm.sh/hook-weight']].map(String);
  return Number(waves.find((wave) => /^[+-]?\d+$/.test(wave)) ?? 0);
}

/** Objects are pruned in the reverse order of their waves, and with `PruneLast` after every other wave. */
export function stagesOf(app: KubeObject, tasks: SyncTask[]): (number | null)[] {
  const pruned = tasks.filter(({ verb }) => verb === 'prune').map(({ object }) => waveOf(object));
  const pruneWaves = [...new Set(pruned)].toSorted((a, b) => a - b);
  return ranks(
    tasks.map(({ verb, object }) => {
      const [phase, wave] = [phaseOf(object), waveOf(object)];
      if (verb !== 'prune') return phase === null ? null : [phase, wave];
      const isLast = [...appOptions(app), ...optionsOf(object)].includes('PruneLast=true');
      return [
        SYNC_PHASE,
        isLast ? Number.MAX_SAFE_INTEGER : (pruneWaves.at(-1 - pruneWaves.indexOf(wave)) ?? wave),
      ];
    }),
  );
}
