import type { ReactNode } from 'react';
import type { OwnerBody } from '#lib/server/api/schemas/owner.ts';

export function OwnerLine({ owner }: { owner: OwnerBody }): ReactNode {
  return (
    <span className="flex flex-wrap items-baseline justify-between gap-x-3 px-3.5 py-2">
      <span className="font-medium">{owner.name}</span>
      <span className="text-xs text-muted">
        {[owner.toolLabel, owner.namespace, owner.cluster].filter(Boolean).join(' · ')}
      </span>
    </span>
  );
}
