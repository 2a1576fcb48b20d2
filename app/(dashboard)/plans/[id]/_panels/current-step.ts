import type { PlanBody } from '#lib/server/api/schemas/plan.ts';

export type Step = PlanBody['steps'][number];

export function currentStep({ steps }: PlanBody): Step | undefined {
  return steps.find(({ state }) => state !== 'done');
}
