import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { Panel } from '#app/_ui/panel.tsx';
import type { OverviewBody } from '#lib/server/api/schemas/overview.ts';

export function Remedies({ remedies }: { remedies: OverviewBody['remedies'] }): ReactNode {
  return (
    <Panel title="Which remedies held">
      {remedies.length === 0 ? (
        <p className="card p-3.5 text-muted">
          No plan ended in this period. A remedy has held while its failure has not come back.
        </p>
      ) : (
        <div className="card">
          <table className="w-full text-right tabular-nums **:[th,td]:px-3.5 **:[th,td]:py-2.5">
            <thead>
              <tr className="text-xs whitespace-nowrap text-muted *:font-normal">
                <th className="text-left">Remedy</th>
                <th>Held</th>
                <th>Came back</th>
                <th className="max-sm:hidden">Abandoned</th>
              </tr>
            </thead>
            <tbody>
              {remedies.map(({ remedy, title, held, returned, abandoned }) => (
                <tr key={remedy} className="border-t">
                  <th scope="row" className="text-left font-medium">
                    {title}
                  </th>
                  <td>{held}</td>
                  <td className={clsx(returned > 0 && 'text-caution')}>{returned}</td>
                  <td className="max-sm:hidden">{abandoned}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Panel>
  );
}
