import type { ReactNode } from 'react';
import type { IncidentBody } from '#lib/server/api/schemas/incident.ts';

export type Field = IncidentBody['fields'][number];

/** As JSON, since "1" and 1 are different values to Kubernetes. */
export function Value({ value }: { value: unknown }): ReactNode {
  if (value === null || value === undefined) return <span className="text-muted italic">not set</span>;
  return <code className="whitespace-pre-wrap">{JSON.stringify(value, null, 2)}</code>;
}

export function FieldValues({ field }: { field: Field }): ReactNode {
  return (
    <dl className="grid grid-cols-2 divide-x">
      {(['live', 'desired'] as const).map((side) => (
        <div key={side} className="space-y-0.5 px-3.5 py-2.5">
          <dt className="text-xs text-muted">{side === 'live' ? 'Live' : 'Desired'}</dt>
          <dd>
            <Value value={field[side]} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
