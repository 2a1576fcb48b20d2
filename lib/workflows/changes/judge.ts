import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { exists } from '#lib/analysis/diagnose/alongside.ts';
import { concealed } from '#lib/analysis/diagnose/conceal.ts';
import { diagnose } from '#lib/analysis/diagnose/diagnose.ts';
import { type KubeObject, type ObjectRef, refOf, sameRef } from '#lib/base/kube/object.ts';
import { requireDestination } from '#lib/owners/find.ts';
import { deletingHooks } from './hooks.ts';
import type { Manages } from './managed.ts';
import { type Fate, fateOf, type Means } from './passage.ts';
import type { Affected } from './types.ts';

const AT_ONCE = 8;

export interface Judgement {
  fates: Fate[];
  /** Objects that no affected owner manages yet. They are never dry-run; `exists` is all that is learnt of them. */
  strangers: { object: ObjectRef; exists: boolean }[];
}

/** Dry-runs what the change alters of the objects that are managed today. */
export async function judge(affected: Affected, manages: Manages): Promise<Judgement> {
  const { live, proposed, after, changed } = affected;
  const isRedefined = !isDeepStrictEqual(live.object, proposed.object);
  if (changed.length === 0 && !isRedefined) return { fates: [], strangers: [] };
  const cluster = requireDestination(live);
  // The live value of a field came from a Secret even if the change no longer takes it from there.
  const secret = [...(affected.before?.secret ?? []), ...(after.secret ?? [])];
  const means: Means = {
    affected,
    moves: { present: await live.tool.moves(live), proposed: await live.tool.moves(proposed) },
    hooks: deletingHooks([...after.hooks, ...after.objects]),
    async ask(desired) {
      const mode = live.tool.applyMode(proposed.object, desired);
      return concealed(await diagnose(cluster, desired, { mode }), secret);
    },
  };
  const altered = new Set(changed);
  const { managed = [], others = [] } = Object.groupBy(
    after.objects.filter((object) => altered.has(object) || isDrawnIn(object, means, isRedefined)),
    (object) => (manages(cluster.name, object) ? 'managed' : 'others'),
  );
  const limit = pLimit(AT_ONCE);
  const fates = await limit.map(managed, async (object) => fateOf(await means.ask(object), means));
  const strangers = await limit.map(others.map(refOf), async (object) => ({
    object,
    exists: await exists(cluster, object),
  }));
  return { fates: fates.filter((fate) => altered.has(fate.diagnosis.desired) || isNews(fate)), strangers };
}

/** An unchanged object is looked at when a new hook or setting is aimed at it, or every sync recreates it. */
function isDrawnIn(object: KubeObject, { affected, moves, hooks }: Means, isRedefined: boolean): boolean {
  const { live, proposed, changed } = affected;
  if (moves.proposed.forces?.(object, null, null)) return true;
  if (hooks.some(({ name, job }) => name === object.metadata.name && changed.includes(job))) return true;
  if (!isRedefined) return false;
  const { state } = live.tool.observe(live.object);
  const failures = state.type === 'failing' ? state.failures : [];
  return (
    failures.some((failure) => !failure.object || sameRef(failure.object, refOf(object))) ||
    !isDeepStrictEqual(moves.present.ignores?.(object, object), moves.proposed.ignores?.(object, object)) ||
    live.tool.applyMode(live.object, object).type !== live.tool.applyMode(proposed.object, object).type
  );
}

function isNews({ diagnosis, remedy, hindrance }: Fate): boolean {
  return Boolean(remedy ?? hindrance) || diagnosis.verdict !== 'accepted';
}

export function isBlocked({ diagnosis, remedy }: Fate): boolean {
  return diagnosis.verdict === 'immutable' && !remedy;
}
