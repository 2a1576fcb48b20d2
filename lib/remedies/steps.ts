import { Problem } from '#lib/base/errors/problem.ts';
import type { Move } from '#lib/owners/moves.ts';
import type { StepSpec } from '#lib/owners/step.ts';
import { checkAnswers, defaultAnswers } from './answers.ts';
import { assess, fellows } from './assess.ts';
import { catalogue } from './catalogue.ts';
import { cleanUpsOf } from './clean-up.ts';
import { offerOf } from './offers.ts';
import type { Draft, Fit, Runbook } from './remedy.ts';
import type { Answers, Facts } from './types.ts';

/** The pull requests of one remedy, clean-up included, for the incident's object and its fellows. */
export function planSteps(facts: Facts, remedyId: string, answers: Answers): StepSpec[] {
  const remedy = catalogue.find(({ id }) => id === remedyId);
  if (!remedy) {
    const ids = catalogue.map(({ id }) => id).join(', ');
    throw new Problem('invalid', `There is no remedy ${JSON.stringify(remedyId)}. Choose one of ${ids}.`);
  }
  const fit = assess(remedy, facts.blocked, facts);
  if ('refusal' in fit)
    throw new Problem('conflict', `The remedy ${remedyId} is not available. ${fit.refusal}`);
  const complete = checkAnswers(offerOf(remedy, facts, answers), answers);
  const others = fellows(remedy, facts, complete);
  const together = combine([
    fit.runbook(complete, 0),
    ...others.map((other, index) => other.fit.runbook(defaultAnswers(other.fit.questions), index + 1)),
  ]);
  const { steps, cleanUps } = withWayCleared(together, fit, facts.moves.clearTheWay);
  const leavesBlocked = facts.alsoBlocked
    .filter((other) => !others.some(({ blocked }) => blocked === other))
    .map(({ object }) => object);
  const outlook = leavesBlocked.length > 0 ? ({ leavesBlocked, waitsFor: 'gates' } as const) : {};
  return [
    ...steps.map((draft): StepSpec => ({ ...draft, ...outlook, purpose: 'fix' })),
    ...cleanUps.map((draft): StepSpec => ({ ...draft, ...outlook, purpose: 'clean-up' })),
  ];
}

function combine(runbooks: readonly Runbook[]): Runbook {
  return {
    steps: sideBySide(runbooks.map(({ steps }) => steps)),
    cleanUps: sideBySide(runbooks.map(({ cleanUps }) => cleanUps)),
  };
}

/** Every object's first step becomes one pull request, then every second step, and so on. */
function sideBySide(sequences: readonly Draft[][]): Draft[] {
  const length = Math.max(...sequences.map((drafts) => drafts.length));
  return Array.from({ length }, (_, index) => {
    const drafts = sequences.flatMap((sequence) => sequence[index] ?? []);
    const more = drafts.length > 1 ? `, and ${drafts.length - 1} more` : '';
    return {
      title: `${drafts[0]?.title}${more}`,
      description: drafts.map(({ description }) => description).join('\n\n'),
      undo: [...new Set(drafts.map(({ undo }) => undo))].join('\n\n'),
      changes: drafts.flatMap(({ changes }) => changes),
      paste: drafts.flatMap(({ paste }) => paste ?? []).join('\n') || undefined,
      passages: drafts.flatMap(({ passages }) => passages),
      gates: drafts.flatMap(({ gates }) => gates),
      reshapes: drafts.flatMap(({ reshapes }) => reshapes ?? []),
      waitsFor: (['gates', 'sync'] as const).find((wait) => drafts.some(({ waitsFor }) => waitsFor === wait)),
    };
  });
}

function withWayCleared({ steps, cleanUps }: Runbook, { usesMove }: Fit, way: Move | undefined): Runbook {
  const [first, ...later] = steps;
  if (!way || !usesMove || !first) return { steps, cleanUps };
  const cleared = { ...first, changes: [...first.changes, ...way.changes] };
  if (usesMove === 'for-good') return { steps: [cleared, ...later], cleanUps };
  // The owner goes on failing until it notices its new setting, which is no failure of the step.
  return {
    steps: [{ ...cleared, waitsFor: 'gates' }, ...later],
    cleanUps: [...cleanUps, ...cleanUpsOf(way, 'the temporary setting of the owner')],
  };
}
