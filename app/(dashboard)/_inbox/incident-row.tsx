import { clsx } from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { StatusIcon, statusLabel } from '#app/_incidents/status.tsx';
import { GUTTER } from '#app/_shell/page-frame.tsx';
import { Badge } from '#app/_ui/badge.tsx';
import { TimeAgo } from '#app/_ui/time.tsx';
import { objectName, sentenceCase } from '#app/_ui/words.ts';
import type { IncidentBody } from '#lib/server/api/schemas/incident.ts';
import { blockedPaths } from '#lib/store/incidents/rows.ts';
import { SelectBox, type Selection } from './selection.tsx';

interface Props {
  incident: IncidentBody;
  selection: Selection;
  isGrouped: boolean;
}

export function IncidentRow({ incident, selection, isGrouped }: Props): ReactNode {
  const { id, status, owner, resource } = incident;
  return (
    <li
      className={clsx(
        'flex items-start gap-3 border-b hover:bg-subtle has-checked:bg-subtle has-[a:focus-visible]:shadow-[inset_2px_0_var(--color-ink)] has-[a:focus-visible]:bg-fill',
        GUTTER,
      )}
    >
      <SelectBox label={`Select ${owner.name}`} ids={[id]} selection={selection} />
      <Link
        id={`row-${id}`}
        href={`/incidents/${id}`}
        prefetch={false}
        title={incident.summary}
        onFocus={() => selection.pointAt(id)}
        className={clsx(
          'grid min-w-0 grow scroll-my-24 grid-cols-[auto_minmax(0,1fr)_auto] items-center gap-x-3 gap-y-0.5 py-2.5 outline-none',
          'xl:grid-cols-[auto_minmax(0,2fr)_minmax(0,3fr)_minmax(0,4fr)_minmax(0,2fr)_9.5rem]',
        )}
      >
        <StatusIcon status={status} />
        <span className={clsx('truncate font-medium', isGrouped && 'border-l border-l-edge pl-2.5')}>
          {owner.name}
        </span>
        <span className="truncate max-xl:col-[2/4]">{objectName(resource) || 'Sync failed'}</span>
        <span className="flex items-center gap-2 text-muted max-xl:col-[2/4]">
          <Blocker incident={incident} />
          {incident.requested && <Badge>Requested</Badge>}
          {incident.snoozedUntil && <Badge>Snoozed</Badge>}
          {incident.stale && <Badge tone="caution">Stale</Badge>}
          {incident.assignee && (
            <span className="ml-auto max-w-1/2 shrink-0 truncate text-xs text-ink">{incident.assignee}</span>
          )}
        </span>
        <span className="truncate text-xs text-muted max-xl:hidden">
          {owner.toolLabel} · {resource.cluster}
        </span>
        <span className="flex justify-between gap-3 text-xs text-muted max-xl:col-start-3 max-xl:row-start-1">
          {statusLabel(status)}
          <TimeAgo at={incident.openedAt} />
        </span>
      </Link>
    </li>
  );
}

function Blocker({ incident }: { incident: IncidentBody }): ReactNode {
  const [first, ...others] = blockedPaths(incident);
  if (first === undefined) return <span className="truncate">{sentenceCase(incident.cause)}</span>;
  return (
    <>
      <code className="truncate">{first}</code>
      {others.length > 0 && <Badge>+{others.length}</Badge>}
    </>
  );
}
