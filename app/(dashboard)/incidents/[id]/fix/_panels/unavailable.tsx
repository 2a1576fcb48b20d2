import type { ReactNode } from 'react';
import { Badge } from '#app/_ui/badge.tsx';
import { Disclosure } from '#app/_ui/disclosure.tsx';
import type { RemedyBody } from '#lib/server/api/schemas/remedy.ts';

export function Unavailable({ remedies, open }: { remedies: RemedyBody[]; open: boolean }): ReactNode {
  if (remedies.length === 0) return null;
  return (
    <Disclosure title={`Not available here (${remedies.length})`} open={open}>
      <dl className="card divide-y">
        {remedies.map(({ id, title, reason, risk }) => (
          <div key={id} className="grid gap-x-4 px-3.5 py-2 md:grid-cols-[16rem_minmax(0,1fr)]">
            <dt className="font-medium">{title}</dt>
            <dd className="whitespace-pre-line text-muted">
              {risk.dataLoss === 'certain' && <Badge tone="danger">Would destroy data</Badge>} {reason}
            </dd>
          </div>
        ))}
      </dl>
    </Disclosure>
  );
}
