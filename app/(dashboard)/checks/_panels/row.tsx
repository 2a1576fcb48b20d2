import { clsx } from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { GUTTER } from '#app/_shell/page-frame.tsx';
import { TimeAgo } from '#app/_ui/time.tsx';
import { sentenceCase } from '#app/_ui/words.ts';
import type { CheckBody } from '#lib/server/api/schemas/check.ts';
import { pullRequestName } from './names.ts';
import { StateBadge } from './state-badge.tsx';

export function Row({ check }: { check: CheckBody }): ReactNode {
  const { id, pullRequest, summary, checkedAt } = check;
  return (
    <li className="border-b">
      <Link
        href={`/checks/${id}`}
        prefetch={false}
        title={summary}
        className={clsx(
          'grid grid-cols-[5.5rem_minmax(0,1fr)] items-center gap-x-3 gap-y-0.5 py-2.5 -outline-offset-2 hover:bg-subtle',
          'xl:grid-cols-[5.5rem_minmax(0,3fr)_minmax(0,5fr)_minmax(0,2fr)_7.5rem]',
          GUTTER,
        )}
      >
        <span>
          <StateBadge check={check} />
        </span>
        <span className="truncate font-medium">{pullRequest.title}</span>
        <span className="truncate text-muted max-xl:col-start-2">{summary}</span>
        <span className="truncate text-xs text-muted max-xl:col-start-2">{pullRequestName(check)}</span>
        <span className="flex gap-3 text-xs text-muted max-xl:col-start-2 xl:justify-between">
          {sentenceCase(pullRequest.state)}
          {checkedAt && <TimeAgo at={checkedAt} />}
        </span>
      </Link>
    </li>
  );
}
