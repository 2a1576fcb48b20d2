import { isDeepStrictEqual } from 'node:util';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { findObject, type KubeObject } from '#lib/base/kube/object.ts';
import { getAt, setAt } from '#lib/base/kube/path.ts';
import type { Moves } from '#lib/owners/moves.ts';
import { type DeletingHook, hookFor } from './hooks.ts';
import type { Affected } from './types.ts';

/** What the owner would really do with an object, given its settings and hooks. */
export interface Fate {
  diagnosis: Diagnosis;
  /** The remedy that gets it through. `existing` is set when the base has that already. */
  remedy?: { id: string; setting: string; existing: boolean };
  /** Why a remedy that is there does not work. The sync then fails, whatever the API server says. */
  hindrance?: string;
}

export interface Means {
  affected: Affected;
  moves: { present: Moves; proposed: Moves };
  hooks: DeletingHook[];
  ask: (desired: KubeObject) => Promise<Diagnosis>;
}

export async function fateOf(diagnosis: Diagnosis, means: Means): Promise<Fate> {
  if (!diagnosis.judged || !diagnosis.live) return { diagnosis };
  const fate = hooked(diagnosis, means) ?? (await ignored(diagnosis, means)) ?? forced(diagnosis, means);
  if (!fate.remedy || diagnosis.verdict === 'accepted') return fate;
  if (means.moves.proposed.clearTheWay) {
    const hindrance = `${fate.remedy.setting} does not help, since the owner's own dry-run fails before it is read.`;
    return { diagnosis, hindrance };
  }
  if (
    fate.remedy.id !== 'ignore-field' &&
    (diagnosis.verdict === 'invalid' || diagnosis.validAsNew === false)
  ) {
    const hindrance = `${fate.remedy.setting} would delete the object, and it is not valid as a new one, so nothing would take its place.`;
    return { diagnosis, hindrance };
  }
  return fate;
}

function hooked(diagnosis: Diagnosis, { affected, moves, hooks }: Means): Fate | null {
  const hook = hookFor(hooks, diagnosis);
  if (!hook) return null;
  const { proposed, before, after, changed } = affected;
  const { name } = hook.job.metadata;
  const isHook = after.hooks.includes(hook.job);
  // Beside a refused object, an ordinary Job is not sure to run.
  if (!isHook && diagnosis.verdict !== 'accepted') return null;
  const objects = [...after.hooks, ...after.objects].filter(({ metadata }) => metadata.name === name);
  const step = {
    title: '',
    description: '',
    undo: '',
    purpose: 'fix' as const,
    changes: [{ type: 'add-objects' as const, name, objects }],
    passages: [{ object: diagnosis.object, how: 'recreate' as const }],
    gates: [],
  };
  const failed = moves.proposed
    .review({ step, owner: proposed.object, render: after, edits: [] })
    .find(({ outcome }) => outcome === 'failed');
  if (failed) return { diagnosis, hindrance: `The hook ${name} would not run. ${failed.detail}` };
  const existing = before !== null && !changed.includes(hook.job);
  return { diagnosis, remedy: { id: hook.remedy, setting: `The hook ${name}`, existing } };
}

async function ignored(diagnosis: Diagnosis, { affected, moves, ask }: Means): Promise<Fate | null> {
  const { object, desired, live, verdict } = diagnosis;
  if (!live) return null;
  const earlier = findObject(affected.before?.objects ?? [], object) ?? desired;
  const isSkipped = (owner: Affected['live'], sent: KubeObject): boolean => {
    const mode = owner.tool.applyMode(owner.object, sent);
    return mode.sends?.(sent, live) === null;
  };
  if (isSkipped(affected.proposed, desired)) {
    const existing = isSkipped(affected.live, earlier);
    return {
      diagnosis,
      remedy: { id: 'ignore-field', setting: 'A rule to leave the object alone', existing },
    };
  }

  const paths = verdict === 'accepted' ? [] : (moves.proposed.ignores?.(desired, live) ?? []);
  if (paths.length === 0) return null;
  const rest = await ask(paths.reduce((kept, path) => setAt(kept, path, getAt(live, path)), desired));
  if (rest.verdict !== 'accepted') return forced(rest, { affected, moves });
  const existing = isDeepStrictEqual(moves.present.ignores?.(desired, live), paths);
  return { diagnosis, remedy: { id: 'ignore-field', setting: 'An ignore rule', existing } };
}

function forced(diagnosis: Diagnosis, { affected, moves }: Pick<Means, 'affected' | 'moves'>): Fate {
  const { object, desired, live, verdict } = diagnosis;
  const refused = verdict === 'accepted' ? null : diagnosis;
  const force = moves.proposed.forces?.(desired, live, refused);
  if (!force) return { diagnosis };
  if ('refusal' in force) return { diagnosis, hindrance: force.refusal };
  const earlier = findObject(affected.before?.objects ?? [], object);
  const already = earlier && moves.present.forces?.(earlier, live, refused);
  return { diagnosis, remedy: { id: 'force', ...force, existing: Boolean(already && 'setting' in already) } };
}
