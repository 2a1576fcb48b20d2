import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { Problem } from '#lib/base/errors/problem.ts';
import { holds } from '#lib/base/kube/holds.ts';
import { findObject, type ObjectRef, sameRef } from '#lib/base/kube/object.ts';
import { getAt } from '#lib/base/kube/path.ts';
import { forecastSync, requireAnswers } from '#lib/forecast/forecast.ts';
import { diagnosisOfJudgement } from '#lib/forecast/read/judgements.ts';
import type { StepSpec } from '#lib/owners/step.ts';
import { assess } from '#lib/remedies/assess.ts';
import { remedyNamed } from '#lib/remedies/catalogue.ts';
import { gatherFacts } from '#lib/remedies/facts.ts';
import { planRemedy } from '#lib/remedies/plan.ts';
import { applyAll, faultsOf, obstacleOf, tryStep } from '#lib/remedies/trial.ts';
import type { Context } from '#lib/remedies/types.ts';
import type { Change, RepositoryEdit } from '#lib/source/edit/types.ts';
import type { Render } from '#lib/source/workspace/types.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { isInGit } from './machine.ts';
import { type LoadedPlan, type Step, stepAt } from './types.ts';

/** What a merged step changed, read back from Git, since its files are never stored. */
export function mergedEdits({ git }: Runtime, { targets }: Step): Promise<RepositoryEdit[]> {
  return Promise.all(
    targets.flatMap(({ repository: url, base, files, pullRequest }) => {
      if (pullRequest?.state !== 'merged') return [];
      const repository = git.repository(url);
      const read = (commit: string, path: string): Promise<string | null> =>
        repository.tree({ commit, branch: null }).read(path);
      return repository.resolve(pullRequest.landedCommit).then(async ({ commit }) => {
        const [parent = commit] = (await repository.commit(commit)).parents;
        const edits = files.map(async (path) => ({
          path,
          before: await read(parent, path),
          after: await read(commit, path),
        }));
        return { repository: url, branch: base, baseCommit: parent, files: await Promise.all(edits) };
      });
    }),
  );
}

/** The change that takes an interim step back as it was written, where that can still be done. */
async function undoing(runtime: Runtime, context: Context, interim: Step): Promise<Change[]> {
  // The owner's own definition is read from the cluster, and so does not follow its file.
  if (interim.editsOwner) return [];
  const undo: Change = { type: 'undo', edits: await mergedEdits(runtime, interim) };
  const { status } = await context.workspace.fork().apply(undo);
  return status === 'edited' ? [undo] : [];
}

const GIVEN_UP = 'Git no longer asks for the change.';

/**
 * The steps after an interim one. They are planned afresh, since the pods have been
 * replaced and the count may have moved. `forward` is what puts the blocked change back into Git.
 */
export async function continuation(
  runtime: Runtime,
  plan: LoadedPlan,
  context: Context,
  index: number,
): Promise<{ specs: StepSpec[]; forward: Change[] }> {
  const { continuesAs } = remedyNamed(plan.remedy);
  const next = remedyNamed(continuesAs ?? plan.remedy);
  const [interim, { spec }] = [stepAt(plan, index - 1), stepAt(plan, index)];
  const render = await context.workspace.render();
  if (lacksInGit(render, interim.spec).length > 0) throw new Problem('conflict', GIVEN_UP);
  const forward = spec.changes.filter(
    (change) =>
      change.type === 'set-fields' &&
      change.assignments.every(({ path }) => path.at(-1) !== 'replicas' && !path.includes('annotations')),
  );
  const undo = await undoing(runtime, context, interim);
  const restoring = undo.length > 0 && !plan.incident.wanted?.length ? undo : [...undo, ...forward];
  const workspace = context.workspace.fork();
  await applyAll(workspace, restoring);

  const owner = { ...context.owner, object: workspace.owner() };
  const forecast = await forecastSync(owner, await workspace.render(), { cluster: context.cluster });
  requireAnswers(forecast);
  const refused = [...forecast.scene.judgements.values()]
    .map(diagnosisOfJudgement)
    .filter(({ verdict, excused }) => verdict === 'immutable' && !excused);
  const isOwn = ({ object }: Diagnosis): boolean =>
    spec.passages.some((passage) => sameRef(passage.object, object));
  const [blocked, ...fellows] = refused.filter(isOwn);
  if (!blocked) throw new Problem('conflict', GIVEN_UP);
  const restored = { ...context, workspace };
  const facts = await gatherFacts(restored, { blocked, alsoBlocked: fellows, forecast });
  const fit = assess(next, blocked, facts);
  if ('refusal' in fit) throw new Problem('conflict', fit.refusal);
  const [fix, ...cleanUps] = (await planRemedy(restored, facts, next, fit, continuesAs ? {} : plan.answers))
    .steps;
  if (!fix) throw new Problem('conflict', GIVEN_UP);

  const { title, description, undo: howToUndo } = continuesAs ? spec : fix;
  const { leavesBlocked, waitsFor } = spec;
  const ofOwner = plan.steps
    .slice(index + 1)
    .map((step) => step.spec)
    .filter(({ changes }) => changes.some(({ type }) => type === 'set-owner-fields'));
  const reshapes = [
    ...(fix.reshapes ?? []),
    ...[...interim.spec.passages, ...interim.spec.gates].flatMap((one) =>
      'object' in one ? [one.object] : [],
    ),
  ];
  const whole = {
    ...fix,
    title,
    description,
    undo: howToUndo,
    leavesBlocked,
    waitsFor,
    reshapes,
    changes: [...restoring, ...fix.changes],
  };
  return { specs: [whole, ...cleanUps, ...ofOwner], forward };
}

/** The fields that a merged step promised and that Git, as it is now, no longer sets. */
export function lacksInGit({ objects }: Render, { gates, passages }: StepSpec): ObjectRef[] {
  return gates.flatMap((gate) => {
    if (
      gate.type !== 'fields' ||
      !passages.some(({ object, how }) => how === 'update' && sameRef(object, gate.object))
    )
      return [];
    const rendered = findObject(objects, gate.object);
    return gate.assignments.every(({ path, value }) => holds(getAt(rendered, path), value))
      ? []
      : [gate.object];
  });
}

/** A clean-up as Git and the plan stand now, with words that match what it then does. */
export async function cleanUpSpec(
  runtime: Runtime,
  plan: LoadedPlan,
  context: Context,
  index: number,
): Promise<StepSpec> {
  const { spec } = stepAt(plan, index);
  const { objects } = await context.workspace.render();
  const fixes = plan.steps.filter((step) => step.spec.purpose === 'fix');
  const merged = fixes.filter(isInGit);
  const hooks = merged.flatMap((step): Change[] =>
    step.spec.hook ? [{ type: 'remove-added', name: step.spec.hook.name }] : [],
  );
  const isLeft = (change: Change): boolean =>
    change.type !== 'set-fields' || findObject(objects, change.object) !== undefined;
  const [last] = merged.slice(-1);
  if (last && merged.length < fixes.length) {
    const undo = await undoing(runtime, context, last);
    const tried = await tryStep(context, { ...spec, hook: undefined, changes: undo }).catch(obstacleOf);
    const isHarmless = typeof tried !== 'string' && faultsOf(tried).length === 0;
    const ofOwner = spec.changes.filter(({ type }) => type === 'set-owner-fields');
    const reshapes = last.spec.passages.map(({ object }) => object);
    const description =
      'The plan ended before its last step. This takes out of Git what its earlier steps had put there only for that one.';
    return {
      ...spec,
      title: 'Remove what an unfinished remedy left',
      description,
      hook: undefined,
      reshapes,
      gates: [],
      changes: [...(isHarmless ? undo : []), ...hooks, ...ofOwner],
    };
  }
  const hasWorked = fixes.every(({ state }) => state === 'done');
  const why = hasWorked
    ? 'The remedy has taken effect.'
    : 'The remedy has not taken effect, and what it put into Git must not stay armed.';
  return {
    ...spec,
    description: `${why} ${spec.description}`,
    changes: [...spec.changes.filter(isLeft), ...hooks],
  };
}
