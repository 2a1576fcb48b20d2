import Link from 'next/link';
import type { ReactNode } from 'react';
import { ExternalLink } from '#app/_ui/external-link.tsx';
import { Notice } from '#app/_ui/notice.tsx';
import { Timestamp } from '#app/_ui/time.tsx';
import { count } from '#app/_ui/words.ts';
import type { IncidentBody } from '#lib/server/api/schemas/incident.ts';
import { isUnresolved } from '#lib/store/incidents/rows.ts';

export function TriageNotices({ incident }: { incident: IncidentBody }): ReactNode {
  const { dismissedFor, snoozedUntil, follows, rootCause } = incident;
  const siblings = isUnresolved(incident) && rootCause ? rootCause.unresolved - 1 : 0;
  return (
    <>
      {dismissedFor && <Notice title="Dismissed">{dismissedFor}</Notice>}
      {snoozedUntil && (
        <Notice>
          <p>
            Snoozed until <Timestamp at={snoozedUntil} />.
          </p>
        </Notice>
      )}
      {follows && isUnresolved(incident) && (
        <Notice>
          <p>
            <ExternalLink href={follows.url}>Pull request #{follows.number}</ExternalLink> fixes this too, so
            it needs no plan of its own.
          </p>
        </Notice>
      )}
      {siblings > 0 && (
        <p className="text-muted">
          It shares its root cause with{' '}
          <Link href={`/?status=all&rootCause=${rootCause?.id}`} className="link text-ink">
            {count(siblings, 'other incident')}
          </Link>
          .
        </p>
      )}
    </>
  );
}
