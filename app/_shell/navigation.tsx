import {
  ChartColumn,
  GitPullRequest,
  History,
  Inbox,
  KeyRound,
  PencilLine,
  Plug,
  ScanText,
  TriangleAlert,
} from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { useList } from '#app/_api/use-api.ts';
import { useConnections } from '#app/_api/use-connections.ts';
import { UNRESOLVED } from '#lib/store/incidents/rows.ts';

const SECTIONS = [
  { title: 'Inbox', href: '/', icon: Inbox, mark: <UnresolvedCount /> },
  { title: 'Overview', href: '/overview', icon: ChartColumn },
  { title: 'Checks', href: '/checks', icon: GitPullRequest },
  { title: 'Change a field', href: '/change', icon: PencilLine },
  { title: 'Explain a log', href: '/explain', icon: ScanText },
  { title: 'Audit history', href: '/audit', icon: History },
  { title: 'Connections', href: '/connections', icon: Plug, mark: <FailureMark /> },
  { title: 'API tokens', href: '/tokens', icon: KeyRound },
];

export function Navigation(): ReactNode {
  const pathname = usePathname();
  // Incidents and plans belong to the inbox, which every path starts with.
  const current = SECTIONS.findLast(({ href }) => pathname.startsWith(href));
  return (
    <nav
      aria-label="Sections"
      className="flex grow max-md:flex-wrap max-md:justify-end sm:gap-0.5 md:flex-col"
    >
      {SECTIONS.map(({ title, href, icon: Icon, mark }) => (
        <Link
          key={href}
          href={href}
          aria-current={href === current?.href ? 'page' : undefined}
          className="flex h-9 items-center gap-1 rounded-md px-1.25 font-medium text-muted hover:text-ink aria-[current]:bg-fill aria-[current]:text-ink md:h-7.5 sm:px-2 md:gap-2.5"
        >
          <Icon className="size-4" strokeWidth={1.75} />
          <span className="grow max-md:sr-only">{title}</span>
          {mark}
        </Link>
      ))}
    </nav>
  );
}

function UnresolvedCount(): ReactNode {
  const total =
    useList('/incidents', { status: UNRESOLVED.join(), snoozed: 'false', limit: '1' }).data?.total ?? 0;
  return total > 0 && <span className="text-xs whitespace-nowrap tabular-nums">{total}</span>;
}

function FailureMark(): ReactNode {
  const failing = useConnections().data?.items.some(({ state }) => state === 'failed');
  return failing && <TriangleAlert className="text-danger" aria-label="Some are failing" />;
}
