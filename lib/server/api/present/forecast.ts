import type { ForecastEntry } from '#lib/forecast/types.ts';
import type { ForecastBody } from '../schemas/forecast.ts';

export function presentForecast(entries: ForecastEntry[] = []): ForecastBody {
  return entries.map(({ group, kind, namespace, name, effect, harms }) => ({
    group,
    kind,
    namespace,
    name,
    effect,
    harms: harms.map(({ text }) => text),
    harmed: harms.map(({ type, object, dataLoss, downtime, fatal }) => ({
      type,
      object,
      severity: dataLoss ? 'data' : downtime || fatal ? 'downtime' : 'notice',
    })),
  }));
}
