import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { getAt, setAt } from '#lib/base/kube/path.ts';
import type { Moves } from '#lib/owners/moves.ts';

/**
 * Judges a refused object again as the owner would send it, under the ignore rules and force settings that it
 * already has. `desired` stays what Git has, since that is what a recreated object gets.
 */
export async function underOwnSettings(
  refused: Diagnosis,
  moves: Moves,
  ask: (desired: KubeObject) => Promise<Diagnosis>,
): Promise<Diagnosis> {
  const { desired, live, verdict } = refused;
  // An owner whose way must be cleared first stops before it reads those settings.
  if (verdict !== 'immutable' || !live || moves.clearTheWay) return refused;
  const ignored = moves.ignores?.(desired, live) ?? [];
  const sent = ignored.reduce((object, path) => setAt(object, path, getAt(live, path)), desired);
  const rest = ignored.length > 0 ? await ask(sent) : refused;
  if (rest.verdict === 'accepted') return { ...refused, excused: true };
  if (rest.verdict === 'unknown' && rest.basis === 'inferred') return { ...refused, excused: true };

  const remaining = rest.verdict === 'immutable' ? { ...rest, desired } : refused;
  const force = moves.forces?.(desired, live, remaining);
  const isForced = force && 'setting' in force && remaining.validAsNew !== false;
  return isForced ? { ...remaining, excused: true } : remaining;
}
