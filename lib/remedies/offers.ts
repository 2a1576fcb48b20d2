import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { describeRef } from '#lib/base/kube/object.ts';
import { assess, fellows } from './assess.ts';
import { SUMMARIES_BY_HAND } from './by-hand/index.ts';
import { catalogue } from './catalogue.ts';
import { recommend } from './recommend.ts';
import type { Remedy } from './remedy.ts';
import { riskOf } from './risk.ts';
import type { Answers, Facts, Offer, Question } from './types.ts';

/** Every remedy as it stands for this incident, in display order. */
export function offerRemedies(facts: Facts, answers: Answers = {}): Offer[] {
  return recommend(
    catalogue.map((remedy) => offerOf(remedy, facts, answers)),
    answers,
  );
}

export function offerOf(remedy: Remedy, facts: Facts, answers: Answers): Offer {
  const { id, title } = remedy;
  const summary = (facts.moves.byHand && SUMMARIES_BY_HAND[id]) ?? remedy.summary;
  const fit = assess(remedy, facts.blocked, facts);
  const offer = { id, title, summary, recommended: false };
  if ('refusal' in fit) {
    return { ...offer, available: false, reason: fit.refusal, risk: fit.risk ?? riskOf(), questions: [] };
  }
  const included = fellows(remedy, facts, answers);
  const left = facts.alsoBlocked.filter((other) => !included.some(({ blocked }) => blocked === other));
  if (facts.moves.allOrNothing && fit.usesMove === 'once' && left.length > 0) {
    const reason = `Nothing is applied while ${names(left)} is refused too, so ${describeRef(facts.blocked.object)} could be deleted and not come back. Fix that first, or choose a remedy that covers both.`;
    return { ...offer, available: false, reason, risk: fit.risk, questions: [] };
  }
  const risk = riskOf(
    fit.riskWith?.(answers) ?? fit.risk,
    ...included.map((fellow) => fellow.fit.risk),
    { warnings: fit.usesMove ? facts.moves.clearTheWay?.warnings : [] },
    { warnings: left.length > 0 ? [`The sync keeps failing until ${names(left)} has a plan too.`] : [] },
  );
  const candidates = fellows(remedy, facts).map(({ blocked }) => blocked);
  const questions = [
    ...(fit.questions ?? []),
    ...(candidates.length > 0 ? [includeOthers(candidates)] : []),
    ...(risk.dataLoss === 'none' ? [] : [confirmName(facts.blocked)]),
  ];
  return {
    ...offer,
    available: true,
    reason: fit.reason,
    risk,
    questions,
    ...(fit.preferred && { preferred: true }),
  };
}

function names(blocked: readonly Diagnosis[]): string {
  return blocked.map(({ object }) => describeRef(object)).join(', ');
}

function includeOthers(others: readonly Diagnosis[]): Question {
  return {
    id: 'includeOthers',
    prompt: `Fix ${names(others)} in the same way?`,
    type: 'boolean',
    default: true,
  };
}

function confirmName({ object }: Diagnosis): Question {
  return {
    id: 'confirmName',
    prompt: `This may lose data. Type the name of the ${object.kind}, ${object.name}, to go on.`,
    type: 'text',
    default: null,
    expected: object.name,
  };
}
