import type { ReactNode } from 'react';
import { RiskList } from '#app/_plans/risk.tsx';
import { Panel } from '#app/_ui/panel.tsx';
import type { PlanBody } from '#lib/server/api/schemas/plan.ts';

export function RiskPanel({ plan, className }: { plan: PlanBody; className: string }): ReactNode {
  return (
    <div className={className}>
      <Panel title="Risk">
        <RiskList risk={plan.risk} forecast={plan.steps.flatMap(({ forecast }) => forecast)} />
      </Panel>
    </div>
  );
}
