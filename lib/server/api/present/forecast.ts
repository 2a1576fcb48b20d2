import type { ForecastEntry, Harm } from '#lib/forecast/types.ts';
import type { ForecastBody, Severity } from '../schemas/forecast.ts';

export function presentForecast(entries: ForecastEntry[] = []): ForecastBody {
  return entries.map(({ group, kind, namespace, name, effect, harms }) => ({
    group,
    kind,
    namespace,
    name,
    effect,
    harms: harms.map(({ text }) => text),
    harmed: harms.map((harm) => ({ type: harm.type, object: harm.object, severity: severityOf(harm) })),
  }));
}

export function severityOf({
  dataLoss,
  downtime,
  fatal,
}: Pick<Harm, 'dataLoss' | 'downtime' | 'fatal'>): Severity {
  return dataLoss ? 'data' : downtime || fatal ? 'downtime' : 'notice';
}
