import { DOWNTIMES } from '#lib/forecast/risk.ts';
import type { Answers, Offer } from './types.ts';

/** Among remedies that deliver the change with equal downtime, the earlier is the gentler. */
const DELIVERING = [
  'kapp-adopt',
  'companion',
  'grow-volumes',
  'orphan-recreate',
  'relabel',
  'rename',
  'recreate-once',
  'pulumi-replace',
  'rebind-volume',
  'skip-drift-check',
];

/** Marks the one offer that best fits what the user said. One that may lose data is never it. */
export function recommend(offers: readonly Offer[], { intended, cosmetic }: Answers = {}): Offer[] {
  const safe = offers.filter(({ available, risk }) => available && risk.dataLoss === 'none');
  const named = (id: string): Offer[] => safe.filter((offer) => offer.id === id);
  const guarded = DELIVERING.flatMap(named).toSorted(
    (a, b) => DOWNTIMES.indexOf(a.risk.downtime) - DOWNTIMES.indexOf(b.risk.downtime),
  );
  // A force flag checks nothing, so it comes after whatever else fits.
  const delivering = [...guarded, ...named('force')];
  const [best] = [
    ...(cosmetic === true ? named('ignore-field') : []),
    ...(intended === false ? [] : safe.filter(({ preferred }) => preferred)),
    ...(intended === true ? [...delivering, ...named('keep-live')] : [...named('keep-live'), ...delivering]),
  ];
  return offers.map((offer) => ({ ...offer, recommended: offer === best }));
}
