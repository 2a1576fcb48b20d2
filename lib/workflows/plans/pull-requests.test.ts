import { expect, test } from 'vitest';
import { riskOf } from '#lib/forecast/risk.ts';
import { newDanger } from './pull-requests.ts';

test.each([
  ['more data at risk since the proof is a danger', 'none', 'certain', 2, 'This would destroy data.'],
  ['the risk that was confirmed is none', 'possible', 'possible', 2, null],
  ['a smaller risk is none', 'possible', 'none', 2, null],
  ['a diagnosis from before the proof is none', 'none', 'certain', 0, null],
])('%s', (_sentence, reviewed, now, diagnosedAt, expected) => {
  const offer = {
    id: 'force',
    available: false,
    reason: 'This would destroy data.',
    risk: riskOf({ dataLoss: now }),
  };
  const incident = { offers: [offer], diagnosis: { at: new Date(diagnosedAt).toISOString() } };
  const plan = { incident, remedy: 'force', risk: riskOf({ dataLoss: reviewed }), progressedAt: new Date(1) };
  expect(newDanger(plan, [])).toBe(expected);
});

test('another object of the plan is a danger at any risk, since nobody typed its name', () => {
  const diagnosed = (dataLoss) => ({
    offers: [{ id: 'force', available: true, risk: riskOf({ dataLoss, warnings: ['Keys would be lost.'] }) }],
    diagnosis: { at: new Date(2).toISOString() },
  });
  const risk = riskOf({ dataLoss: 'possible' });
  const plan = { incident: diagnosed('possible'), remedy: 'force', risk, progressedAt: new Date(1) };
  expect(newDanger(plan, [diagnosed('none')])).toBeNull();
  expect(newDanger(plan, [diagnosed('none'), diagnosed('possible')])).toBe('Keys would be lost.');
});
