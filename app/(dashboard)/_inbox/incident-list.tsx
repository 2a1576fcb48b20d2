import { clsx } from 'clsx';
import { Layers } from 'lucide-react';
import Link from 'next/link';
import { Fragment, type ReactNode } from 'react';
import type { ListResult } from '#app/_api/use-api.ts';
import { useCan } from '#app/_api/use-session.ts';
import { GUTTER } from '#app/_shell/page-frame.tsx';
import { TriageButtons } from '#app/_triage/triage-buttons.tsx';
import { Button } from '#app/_ui/button.tsx';
import { Key } from '#app/_ui/key.tsx';
import { Loaded } from '#app/_ui/loaded.tsx';
import { More } from '#app/_ui/more.tsx';
import { NeedsOperator } from '#app/_ui/needs-operator.tsx';
import type { IncidentBody } from '#lib/server/api/schemas/incident.ts';
import { EmptyInbox } from './empty-inbox.tsx';
import { rootCauseLabel, type Filters } from './filters.ts';
import { IncidentRow } from './incident-row.tsx';
import { SelectBox, useSelection, type Selection } from './selection.tsx';

interface Props {
  filters: Filters;
  incidents: ListResult<IncidentBody>;
}

export function IncidentList({ filters, incidents }: Props): ReactNode {
  const groups = [...Map.groupBy(incidents.data?.items ?? [], ({ id, rootCause }) => rootCause?.id ?? id)];
  const selection = useSelection(groups.flatMap(([, members]) => members));
  const canAct = useCan('operator');
  return (
    <>
      <Loaded query={incidents} what="the incidents" className={clsx(GUTTER, 'py-4')}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyInbox filters={filters} />
          ) : (
            <>
              <ul aria-label="Incidents" aria-busy={incidents.isPlaceholderData}>
                {groups.map(([id, members]) => (
                  <Fragment key={id}>
                    <GroupHeading members={members} selection={selection} />
                    {members.map((incident) => (
                      <IncidentRow
                        key={incident.id}
                        incident={incident}
                        selection={selection}
                        isGrouped={members.length > 1}
                      />
                    ))}
                  </Fragment>
                ))}
              </ul>
              <More list={incidents} />
            </>
          )
        }
      </Loaded>
      {canAct && <ActionBar selection={selection} />}
      {!canAct && groups.length > 0 && (
        <div className={clsx('mt-auto py-4', GUTTER)}>
          <NeedsOperator to="assign, acknowledge, snooze or dismiss incidents" />
        </div>
      )}
    </>
  );
}

function GroupHeading({ members, selection }: { members: IncidentBody[]; selection: Selection }): ReactNode {
  const [first, second] = members;
  if (!first?.rootCause || !second) return null;
  const label = rootCauseLabel(first);
  return (
    <li className={clsx('flex items-center gap-3 border-b bg-subtle', GUTTER)}>
      <SelectBox
        label={`Select the group ${label}`}
        ids={members.map(({ id }) => id)}
        selection={selection}
      />
      <Layers className="text-muted" />
      <span className="truncate py-2.5 font-medium">{label}</span>
      <Link
        href={`/?status=all&rootCause=${first.rootCause.id}`}
        className="link shrink-0 text-xs text-muted"
      >
        {Math.max(members.length, first.rootCause.unresolved)} with this root cause
      </Link>
    </li>
  );
}

function ActionBar({ selection: { ticked, targets, clear } }: { selection: Selection }): ReactNode {
  return (
    <section
      aria-label="Actions"
      className={clsx(
        'sticky bottom-0 mt-auto flex min-h-12 flex-wrap items-center gap-1.5 border-t bg-surface py-2',
        targets.length === 0 && 'max-md:hidden',
        GUTTER,
      )}
    >
      {targets.length === 0 ? (
        <p className="flex items-center gap-1.5 text-xs text-muted">
          <Key>j</Key> <Key>k</Key> move · <Key>x</Key> select · <Key>*</Key> select all · <Key>/</Key> search
        </p>
      ) : (
        <Button variant="quiet" title="Clear the selection" onClick={clear}>
          {ticked.length > 0 ? `${ticked.length} selected` : targets[0]?.owner.name}
          <Key>esc</Key>
        </Button>
      )}
      <TriageButtons incidents={targets} />
    </section>
  );
}
