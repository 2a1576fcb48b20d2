import { CircleCheck, SearchX, Unplug } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useConnections } from '#app/_api/use-connections.ts';
import { Empty } from '#app/_ui/empty.tsx';
import { Loaded } from '#app/_ui/loaded.tsx';
import type { ConnectionBody } from '#lib/server/api/schemas/connection.ts';
import type { Filters } from './filters.ts';

export function EmptyInbox({ filters: { status, q, facets } }: { filters: Filters }): ReactNode {
  const connections = useConnections();
  if (q || Object.keys(facets).length > 0 || !['', 'all'].includes(status)) {
    return (
      <Empty
        icon={SearchX}
        title="No incident matches"
        actions={
          <Link href="/?status=all" className="button">
            Show all incidents
          </Link>
        }
      >
        Try other words, or remove a filter.
      </Empty>
    );
  }
  return (
    <Loaded query={connections} what="the connections" className="p-6">
      {({ items }) => <NothingStuck blindSpot={blindSpotOf(items)} />}
    </Loaded>
  );
}

/** An empty inbox is good news only if Thaw is in a position to see failures. */
function blindSpotOf(connections: ConnectionBody[]): string | null {
  const eyes = connections.filter(({ type }) => type === 'cluster' || type === 'watch');
  const failed = eyes.find(({ state }) => state === 'failed');
  if (failed) return failed.detail;
  const watching = eyes.some(({ type, state }) => type === 'watch' && state !== 'absent');
  return watching ? null : 'Thaw is not watching any GitOps tool yet.';
}

function NothingStuck({ blindSpot }: { blindSpot: string | null }): ReactNode {
  if (blindSpot !== null) {
    return (
      <Empty
        icon={Unplug}
        title="Thaw may be missing failures"
        actions={
          <Link href="/connections" className="button button-primary">
            Check connections
          </Link>
        }
      >
        {blindSpot}
      </Empty>
    );
  }
  return (
    <Empty
      icon={CircleCheck}
      title="Nothing is stuck"
      actions={
        <>
          <Link href="/change" className="button">
            I need to change a field
          </Link>
          <Link href="/explain" className="button">
            Explain a log
          </Link>
        </>
      }
    >
      A sync that fails appears here by itself, with the field and the line of Git behind it.
    </Empty>
  );
}
