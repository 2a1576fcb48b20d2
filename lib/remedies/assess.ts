import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { refKey } from '#lib/base/kube/object.ts';
import { assessByHand } from './by-hand/index.ts';
import { trialKey, type Fit, type Misfit, type Remedy } from './remedy.ts';
import type { Answers, Facts } from './types.ts';

/** The remedy's own judgement, unless the source turned out not to take its edits. */
export function assess(remedy: Remedy, blocked: Diagnosis, facts: Facts): Fit | Misfit {
  const byHand = assessByHand(remedy.id, blocked, facts);
  if (byHand) return byHand;
  const fit = remedy.assess(blocked, facts);
  const obstacle = facts.obstacles[trialKey(remedy.id, blocked)];
  return obstacle === undefined ? fit : { refusal: obstacle, risk: fit.risk };
}

/**
 * The other blocked objects that the same plan can fix. One that may lose data needs a plan of its own. So does one
 * that keeps the same workload stopped as another: their hooks run side by side, and the first to end starts it.
 */
export function fellows(
  remedy: Remedy,
  facts: Facts,
  answers: Answers = {},
): { blocked: Diagnosis; fit: Fit }[] {
  if (answers.includeOthers === false) return [];
  const own = assess(remedy, facts.blocked, facts);
  // An answer may leave an object out, but never bring in one that the offer did not name.
  const held = 'refusal' in own ? [] : [{}, answers].flatMap((given) => own.keepsStopped?.(given) ?? []);
  const stopped = new Set(held.map(refKey));
  return facts.alsoBlocked.flatMap((blocked) => {
    const fit = assess(remedy, blocked, facts);
    if ('refusal' in fit || fit.risk.dataLoss !== 'none') return [];
    const stops = fit.keepsStopped?.({}).map(refKey) ?? [];
    if (stops.some((key) => stopped.has(key))) return [];
    for (const key of stops) stopped.add(key);
    return [{ blocked, fit }];
  });
}
