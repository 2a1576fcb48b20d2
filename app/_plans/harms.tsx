import { clsx } from 'clsx';
import { Info, OctagonAlert, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { TONE_TEXT } from '#app/_ui/tone.ts';
import type { Severity } from '#lib/server/api/schemas/forecast.ts';

const SEVERITIES = {
  data: { Icon: OctagonAlert, tone: 'danger', label: 'Data' },
  downtime: { Icon: TriangleAlert, tone: 'caution', label: 'Downtime' },
  notice: { Icon: Info, tone: 'neutral', label: 'Notice' },
} as const;

export function Harms({ harms }: { harms: { text: string; severity: Severity }[] }): ReactNode {
  if (harms.length === 0) return null;
  return (
    <ul className="space-y-1">
      {/* Several steps can bring the same harm. */}
      {[...new Map(harms.map(({ text, severity }) => [text, SEVERITIES[severity]]))].map(
        ([text, { Icon, tone, label }]) => (
          <li key={text} className="relative flex gap-2">
            <Icon className={clsx('mt-0.75', TONE_TEXT[tone])} />
            <span className="min-w-0 wrap-anywhere">
              <span className="sr-only">{label}: </span>
              {text}
            </span>
          </li>
        ),
      )}
    </ul>
  );
}
