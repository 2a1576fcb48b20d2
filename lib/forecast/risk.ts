import { type ObjectRef, refKey } from '#lib/base/kube/object.ts';
import { EFFECTS, type Forecast, type ForecastEntry, type Harm } from './types.ts';

export const DOWNTIMES: readonly Risk['downtime'][] = ['none', 'brief', 'extended'];
const DATA_LOSSES: readonly Risk['dataLoss'][] = ['none', 'possible', 'certain'];

/** The worst of the parts on every count. Of no parts, no risk. */
export function riskOf(...parts: Partial<Risk>[]): Risk {
  return {
    downtime: DOWNTIMES.findLast((level) => parts.some((part) => part.downtime === level)) ?? 'none',
    dataLoss: DATA_LOSSES.findLast((level) => parts.some((part) => part.dataLoss === level)) ?? 'none',
    addressChange: parts.some((part) => part.addressChange),
    deletes: [
      ...new Map(parts.flatMap((part) => part.deletes ?? []).map((ref) => [refKey(ref), ref])).values(),
    ],
    warnings: [...new Set(parts.flatMap((part) => part.warnings ?? []))],
  };
}

/** Whether `risk` is on no count worse than `accepted`. */
export function isWithin(risk: Risk, accepted: Risk): boolean {
  const worst = riskOf(risk, accepted);
  return (['downtime', 'dataLoss', 'addressChange'] as const).every(
    (count) => worst[count] === accepted[count],
  );
}

export interface Risk {
  downtime: 'none' | 'brief' | 'extended';
  dataLoss: 'none' | 'possible' | 'certain';
  addressChange: boolean;
  /** Everything that goes, object by object. */
  deletes: ObjectRef[];
  warnings: string[];
}

export function harmsOf({ entries }: Pick<Forecast, 'entries'>): Harm[] {
  return entries.flatMap(({ harms }) => harms);
}

export function riskOfHarms(harms: readonly Harm[]): Risk {
  return riskOf(
    ...harms.map(({ type, text, downtime, dataLoss }) => ({
      downtime,
      dataLoss,
      addressChange: type === 'address-lost' || type === 'port-lost',
      warnings: [text],
    })),
  );
}

export function riskOfForecast(forecast: Forecast): Risk {
  return riskOf(riskOfHarms(harmsOf(forecast)), { deletes: forecast.deletes, warnings: forecast.gaps });
}

export function harmFirst(entries: readonly ForecastEntry[]): ForecastEntry[] {
  const rank = ({ harms: [worst], effect }: ForecastEntry): number =>
    (worst ? 10 * gravityOf(worst) : 0) + EFFECTS.indexOf(effect);
  return entries
    .map((entry) => ({ ...entry, harms: entry.harms.toSorted((a, b) => gravityOf(b) - gravityOf(a)) }))
    .toSorted((a, b) => rank(b) - rank(a));
}

/** Data first, then what cannot be let through, then downtime. */
function gravityOf({ dataLoss, fatal, downtime }: Harm): number {
  return (
    100 * DATA_LOSSES.indexOf(dataLoss ?? 'none') +
    (fatal ? 50 : 0) +
    10 * DOWNTIMES.indexOf(downtime ?? 'none') +
    1
  );
}
