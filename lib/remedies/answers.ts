import { Problem } from '#lib/base/errors/problem.ts';
import type { Answer, Answers, Offer, Question } from './types.ts';

/** Asked before a remedy is chosen, so every remedy accepts them. */
const INTENT: Question[] = [
  { id: 'intended', prompt: 'Did you mean this change?', type: 'boolean', default: false },
  { id: 'cosmetic', prompt: 'Is the difference only cosmetic?', type: 'boolean', default: false },
];

export function defaultAnswers(questions: readonly Question[] = []): Answers {
  return Object.fromEntries(
    questions.flatMap((question) => (question.default === null ? [] : [[question.id, question.default]])),
  );
}

/** The answers with their defaults filled in. Throws when the offer cannot be taken with them. */
export function checkAnswers(offer: Offer, answers: Answers): Answers {
  if (!offer.available)
    throw new Problem('conflict', `The remedy ${offer.id} is not available. ${offer.reason}`);
  const questions = [...offer.questions, ...INTENT];
  const ids = questions.map(({ id }) => id);
  const stray = Object.keys(answers).find((id) => !ids.includes(id));
  if (stray !== undefined) {
    throw new Problem(
      'invalid',
      `The remedy ${offer.id} has no question ${JSON.stringify(stray)}. It takes ${ids.join(', ')}.`,
    );
  }
  const complete = { ...defaultAnswers(questions), ...answers };
  for (const question of questions) {
    const fault = faultOf(question, complete[question.id]);
    if (fault) throw new Problem('invalid', `The answer to ${question.id} ${fault}. ${question.prompt}`);
  }
  return complete;
}

function faultOf({ type, choices, expected, format }: Question, answer: Answer | undefined): string | null {
  if (answer === undefined) return 'is missing';
  if (type === 'boolean') return typeof answer === 'boolean' ? null : 'must be true or false';
  if (typeof answer !== 'string') return 'must be text';
  const values = choices?.map(({ value }) => value);
  if (values && !values.includes(answer)) return `must be one of ${values.join(', ')}`;
  if (expected !== undefined && answer !== expected) return `must be exactly ${expected}`;
  return format && !new RegExp(format.pattern).test(answer) ? `must be ${format.description}` : null;
}
