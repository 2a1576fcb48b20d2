import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { listCulprits } from '#lib/analysis/diagnose/blocked.ts';
import { concealed } from '#lib/analysis/diagnose/conceal.ts';
import { diagnose } from '#lib/analysis/diagnose/diagnose.ts';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { describeRef, findObject, type KubeObject, refKey, refOf, sameRef } from '#lib/base/kube/object.ts';
import { getAt, setAt } from '#lib/base/kube/path.ts';
import { allocations } from '#lib/base/kube/services.ts';
import type { Moves, Proposal } from '#lib/owners/moves.ts';
import type { Passage, ProofCheck, StepSpec } from '#lib/owners/step.ts';
import type { LiveOwner } from '#lib/owners/types.ts';
import { underOwnSettings } from '#lib/remedies/in-place.ts';
import { ADDED_AS } from '#lib/source/edit/added/mark.ts';
import type { Differences } from '#lib/source/workspace/differences.ts';

type Finding = Omit<ProofCheck, 'title'>;
type Ask = (desired: KubeObject) => Promise<Diagnosis>;

const CONCURRENT_OBJECTS = 8;
const NAME_TAKEN: Finding = {
  outcome: 'failed',
  detail:
    'The cluster already has another object of this name, which the sync would overwrite. Choose another name or remedy.',
};

/** Asks the API server about every object that the step adds, changes or means to get through. */
export async function checkByDryRun(
  { tool, destination }: LiveOwner,
  moves: Moves,
  { step, owner, render }: Proposal,
  { added, changed }: Differences,
  assumeEarlierSteps: boolean,
): Promise<ProofCheck[]> {
  const { passages, leavesBlocked = [] } = step;
  const misplaced = passages
    .filter(({ object, how }) => (how === 'replaced') === Boolean(findObject(render.objects, object)))
    .map(({ object, how }): ProofCheck => ({
      title: `${describeRef(object)} is where the plan expects it`,
      outcome: 'failed',
      detail: `The edited source ${how === 'replaced' ? 'still renders' : 'no longer renders'} it. Start a new plan.`,
    }));
  const touched = [
    ...passages.flatMap(({ object }) => findObject(render.objects, object) ?? []),
    ...changed.map(({ object }) => object).filter((object) => render.objects.includes(object)),
    ...added,
  ].filter((object) => !leavesBlocked.some((ref) => sameRef(ref, refOf(object))));
  const objects = [...new Map(touched.map((object) => [refKey(refOf(object)), object])).values()];
  if (!destination && objects.length > 0) {
    const detail =
      "Thaw was not given this owner's destination cluster. Add it under `clusters` in the settings.";
    return [...misplaced, { title: 'The API server accepts the result', outcome: 'unknown', detail }];
  }
  if (!destination) return misplaced;

  const ask: Ask = async (desired) => {
    let mode = tool.applyMode(owner, desired);
    // The tool may be told to skip an object until it has gone. What counts is whether it could be sent.
    if (mode.type === 'server-side' && passages.some(({ object }) => sameRef(object, refOf(desired)))) {
      const { sends } = mode;
      mode = { ...mode, sends: (object, live) => sends?.(object, live) ?? object };
    }
    return concealed(await diagnose(destination, desired, { mode }), render.secret);
  };
  const checks = await pLimit(CONCURRENT_OBJECTS).map(objects, async (desired): Promise<ProofCheck> => {
    const passage = passages.find(({ object }) => sameRef(object, refOf(desired)));
    // A hook is created anew for every sync.
    const isNew = render.hooks.includes(desired) || (assumeEarlierSteps && !passage);
    // What the owner already ignores is no obstacle to an update. A new object gets all that Git has.
    const asSent: Ask =
      isNew || passage?.how === 'recreate'
        ? ask
        : async (object) => underOwnSettings(await ask(object), { ...moves, forces: undefined }, ask);
    const answer = await asSent(desired);
    const finding =
      added.includes(desired) && overwrites(answer, step)
        ? NAME_TAKEN
        : await judge(answer, passage, isNew, asSent);
    return { title: `The API server accepts ${describeRef(refOf(desired))}`, ...finding };
  });
  return [...misplaced, ...checks];
}

/** Whether a name that the step makes up belongs to a live object that no such step has added. */
function overwrites({ object, desired, live }: Diagnosis, { changes }: StepSpec): boolean {
  if (!live) return false;
  const [mark, liveMark] = [desired, live].map(({ metadata }) => metadata.annotations?.[ADDED_AS]);
  return changes.some((change) =>
    change.type === 'rename'
      ? sameRef({ ...change.object, name: change.name }, object)
      : change.type === 'add-objects' && mark === change.name && liveMark !== mark,
  );
}

async function judge(
  answer: Diagnosis,
  passage: Passage | undefined,
  mayBeNew: boolean,
  ask: Ask,
): Promise<Finding> {
  const { live, desired, verdict } = answer;
  if (!answer.judged) return { outcome: 'unknown', detail: answer.message ?? 'It gave no verdict.' };
  if (live && passage?.how === 'ignored') {
    const kept = passage.paths.reduce((object, path) => setAt(object, path, getAt(live, path)), desired);
    return asUpdate(await ask(kept), 'A dry-run with the ignored fields at their live values passed.');
  }
  if (live && passage?.how === 'recreate' && passage.onlyUid) {
    const isRecorded = live.metadata.uid === passage.onlyUid;
    if (isRecorded === (verdict === 'accepted')) {
      const detail = isRecorded
        ? 'It is no longer blocked, so the hook would delete it for nothing.'
        : 'It was replaced after the plan was made, so the hook would leave it alone. Start a new plan.';
      return { outcome: 'failed', detail };
    }
  }
  if (verdict === 'immutable' && (passage?.how === 'recreate' || mayBeNew)) return asCreate(answer, ask);
  return asUpdate(answer, `A dry-run ${live ? 'update' : 'create'} passed.`);
}

function asUpdate(answer: Diagnosis, passed: string): Finding {
  const { verdict, judged, message } = answer;
  if (verdict === 'accepted') return { outcome: 'passed', detail: passed };
  if (answer.excused && judged)
    return {
      outcome: 'passed',
      detail: 'A dry-run with the fields that the owner ignores at their live values passed.',
    };
  if (!judged || verdict === 'unknown')
    return { outcome: 'unknown', detail: message ?? 'It gave no verdict.' };
  const detail =
    verdict === 'immutable'
      ? `It refuses the change to ${listCulprits(answer)}.`
      : (message ?? 'It is refused.');
  return { outcome: 'failed', detail };
}

async function asCreate(answer: Diagnosis, ask: Ask): Promise<Finding> {
  const { live, desired } = answer;
  // Ports and addresses that the old Service holds are free again by the time that the new one is created.
  const held = allocations(desired).filter(
    (path) =>
      getAt(desired, path) !== undefined && isDeepStrictEqual(getAt(desired, path), getAt(live, path)),
  );
  const validAsNew =
    answer.validAsNew ??
    (held.length > 0
      ? (await ask(held.reduce((object, path) => setAt(object, path, undefined), desired))).validAsNew
      : null);
  if (validAsNew) return { outcome: 'passed', detail: 'A dry-run create passed validation.' };
  return validAsNew === null
    ? {
        outcome: 'unknown',
        detail: 'A quota, webhook or allocation refuses a second object while the old one exists.',
      }
    : { outcome: 'failed', detail: `It is not valid as a new object either. ${answer.message ?? ''}` };
}
