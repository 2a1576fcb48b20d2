import { clsx } from 'clsx';
import { CircleCheck, OctagonAlert, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { TONE_TEXT, type Tone } from '#app/_ui/tone.ts';
import { count, objectName } from '#app/_ui/words.ts';
import type { ForecastBody } from '#lib/server/api/schemas/forecast.ts';
import type { RemedyBody } from '#lib/server/api/schemas/remedy.ts';

type Risk = RemedyBody['risk'];
type Level = [tone: Exclude<Tone, 'neutral'>, text: string];

const DELETIONS_SHOWN = 6;

const ICONS = { safe: CircleCheck, caution: TriangleAlert, danger: OctagonAlert };

const DOWNTIME: Record<Risk['downtime'], Level> = {
  none: ['safe', 'No downtime'],
  brief: ['caution', 'Brief downtime'],
  extended: ['danger', 'Extended downtime'],
};

const DATA_LOSS: Record<Risk['dataLoss'], Level> = {
  none: ['safe', 'No data loss'],
  possible: ['danger', 'Data may be lost'],
  certain: ['danger', 'Data will be lost'],
};

/** The same four lines in the same order, so that remedies compare at a glance. The forecast's harms have their own table. */
export function RiskList({ risk, forecast = [] }: { risk: Risk; forecast?: ForecastBody }): ReactNode {
  const { downtime, dataLoss, addressChange, deletes } = risk;
  const warnings = risk.warnings.filter((warning) => !forecast.some(({ harms }) => harms.includes(warning)));
  return (
    <ul aria-label="Risk" className="space-y-1.5">
      <Line level={DOWNTIME[downtime]} />
      <Line level={DATA_LOSS[dataLoss]} />
      <Line level={addressChange ? ['caution', 'The address changes'] : ['safe', 'No address changes']} />
      <Line
        level={
          deletes.length > 0
            ? ['caution', `Deletes ${count(deletes.length, 'object')}`]
            : ['safe', 'Deletes nothing']
        }
      >
        <Deletions names={deletes.map(objectName)} />
      </Line>
      {warnings.map((warning) => (
        <li key={warning} className="mt-2.5 border-l-2 border-caution/60 pl-2.5 text-xs leading-4.5">
          {warning}
        </li>
      ))}
    </ul>
  );
}

function Line({ level: [tone, text], children }: { level: Level; children?: ReactNode }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <li className="flex gap-2">
      <Icon className={clsx('mt-0.75', TONE_TEXT[tone])} />
      <div>
        <span className={clsx(tone !== 'safe' && ['font-medium', TONE_TEXT[tone]])}>{text}</span>
        {children}
      </div>
    </li>
  );
}

function Deletions({ names }: { names: string[] }): ReactNode {
  const rest = names.slice(DELETIONS_SHOWN);
  return (
    <div className="text-xs leading-5 whitespace-pre-line text-muted">
      {names.slice(0, DELETIONS_SHOWN).join('\n')}
      {rest.length > 0 && (
        <details className="relative">
          <summary className="link list-none">and {rest.length} more</summary>
          {rest.join('\n')}
        </details>
      )}
    </div>
  );
}
