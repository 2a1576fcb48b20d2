import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { Disclosure } from '#app/_ui/disclosure.tsx';
import { count, objectName } from '#app/_ui/words.ts';
import type { ForecastBody } from '#lib/server/api/schemas/forecast.ts';
import { Harms } from './harms.tsx';

const EFFECTS: Record<ForecastBody[number]['effect'], string> = {
  create: 'Created',
  update: 'Updated',
  replace: 'Replaced',
  prune: 'Pruned',
  refuse: 'Refused',
  unreached: 'Not reached',
};

/** What a sync would do, in the API's order: harm first. What passes without harm is folded away. */
export function Forecast({ forecast }: { forecast: ForecastBody }): ReactNode {
  if (forecast.length === 0) return null;
  const { notable = [], harmless = [] } = Object.groupBy(forecast, ({ harms, effect }) =>
    harms.length > 0 || effect === 'refuse' ? 'notable' : 'harmless',
  );
  const changes = `${count(harmless.length, notable.length > 0 ? 'more object' : 'object')}, with no harm`;
  return (
    <div className="space-y-1.5">
      {notable.length > 0 && <Table label="Forecast" entries={notable} />}
      {harmless.length > 0 && (
        <Disclosure title={notable.length > 0 ? changes : `Forecast: ${changes}`}>
          <Table label="Objects with no harm" entries={harmless} />
        </Disclosure>
      )}
    </div>
  );
}

/** On a narrow screen the harms go under their object. */
function Table({ label, entries }: { label: string; entries: ForecastBody }): ReactNode {
  const hasHarms = entries.some(({ harms }) => harms.length > 0);
  const row = clsx(
    'grid grid-cols-[minmax(0,1fr)_5.5rem] gap-x-3 gap-y-1 px-3.5 py-2 text-left',
    hasHarms && 'md:grid-cols-[minmax(0,2fr)_5.5rem_minmax(0,3fr)]',
  );
  return (
    <table aria-label={label} className="card block divide-y overflow-hidden">
      <thead className="block bg-subtle text-xs text-muted">
        <tr className={clsx(row, '*:font-medium')}>
          <th>Object</th>
          <th>In the sync</th>
          {hasHarms && <th className="max-md:sr-only">What follows</th>}
        </tr>
      </thead>
      <tbody className="block divide-y">
        {entries.map(({ effect, harms, harmed, ...object }) => (
          <tr key={`${object.group} ${objectName(object)}`} className={row}>
            <th scope="row" className="font-medium wrap-anywhere">
              {objectName(object)}
            </th>
            <td className={effect === 'refuse' ? 'font-medium text-danger' : 'text-muted'}>
              {EFFECTS[effect]}
            </td>
            {hasHarms && (
              <td className="max-md:col-span-2">
                <Harms
                  harms={harms.map((text, at) => ({ text, severity: harmed[at]?.severity ?? 'notice' }))}
                />
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
