import type { ReactNode } from 'react';
import { Badge } from '#app/_ui/badge.tsx';
import type { Tone } from '#app/_ui/tone.ts';
import { sentenceCase } from '#app/_ui/words.ts';
import type { PlanBody } from '#lib/server/api/schemas/plan.ts';

const TONES: Partial<Record<PlanBody['status'], Tone>> = {
  proven: 'safe',
  unproven: 'caution',
  refuted: 'danger',
};

export function PlanStatus({ status }: { status: PlanBody['status'] }): ReactNode {
  return <Badge tone={TONES[status]}>{sentenceCase(status)}</Badge>;
}
