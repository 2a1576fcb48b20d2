import type { ReactNode } from 'react';
import { Badge } from '#app/_ui/badge.tsx';
import type { Tone } from '#app/_ui/tone.ts';
import type { CheckBody } from '#lib/server/api/schemas/check.ts';

const STATES: Record<CheckBody['state'], { label: string; tone: Tone }> = {
  checking: { label: 'Checking', tone: 'neutral' },
  passed: { label: 'Passed', tone: 'safe' },
  failed: { label: 'Would fail', tone: 'danger' },
  unjudged: { label: 'Not judged', tone: 'caution' },
};

export function StateBadge({ check }: { check: CheckBody }): ReactNode {
  const { state, risksData, awaitsAcceptance } = check;
  if (state === 'failed' && awaitsAcceptance) return <Badge tone="danger">Would erase data</Badge>;
  if (state === 'passed' && risksData) return <Badge tone="danger">Risks data</Badge>;
  return <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>;
}
