import { Lock, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCan } from '#app/_api/use-session.ts';
import { FieldValues } from '#app/_incidents/field-values.tsx';
import { Harms } from '#app/_plans/harms.tsx';
import { Badge } from '#app/_ui/badge.tsx';
import { Button } from '#app/_ui/button.tsx';
import { ExternalLink } from '#app/_ui/external-link.tsx';
import { NeedsOperator } from '#app/_ui/needs-operator.tsx';
import type { Tone } from '#app/_ui/tone.ts';
import { objectName } from '#app/_ui/words.ts';
import type { CheckDetailBody } from '#lib/server/api/schemas/check.ts';

export type Result = CheckDetailBody['results'][number];

const VERDICTS: Record<Result['verdict'], [string, Tone]> = {
  immutable: ['Immutable field', 'danger'],
  invalid: ['Refused', 'danger'],
  unknown: ['Not judged', 'caution'],
  accepted: ['Has a remedy', 'neutral'],
};

function badgeOf({ erasesData, risksData, verdict, advice }: Result): [string, Tone] | null {
  if (risksData) return [erasesData ? 'Erases data' : 'May lose data', 'danger'];
  return verdict === 'accepted' && advice.length === 0 ? null : VERDICTS[verdict];
}

interface Props {
  result: Result;
  isOpening: boolean;
  onFix: () => void;
}

export function ResultCard({ result, isOpening, onFix }: Props): ReactNode {
  const { fields, message, advice } = result;
  const canOperate = useCan('operator');
  const badge = badgeOf(result);
  const harms = result.harms.map(({ text, severity, acceptedBy }) => ({
    text: acceptedBy ? `${text} Accepted by ${acceptedBy}.` : text,
    severity,
  }));
  return (
    <div className="card divide-y overflow-hidden">
      <div className="flex flex-wrap items-center gap-2 bg-subtle px-3.5 py-2.5">
        <h3 className="font-semibold">{objectName(result)}</h3>
        {badge && <Badge tone={badge[1]}>{badge[0]}</Badge>}
        {result.effect === 'prune' && <Badge>Pruned</Badge>}
        <span className="ml-auto text-xs text-muted">
          {result.owner?.name} · {result.cluster}
        </span>
      </div>
      {harms.length > 0 && (
        <div className="px-3.5 py-2.5">
          <Harms harms={harms} />
        </div>
      )}
      {fields.map(({ origin, ...field }) => (
        <div key={field.path} className="divide-y">
          <p className="flex flex-wrap items-center gap-2 px-3.5 py-2.5">
            <Lock className="text-muted" />
            <code className="min-w-0 grow">{field.path}</code>
            {origin && (
              <ExternalLink href={origin.fileUrl}>
                {origin.file}:{origin.line}
              </ExternalLink>
            )}
          </p>
          <FieldValues field={{ ...field, origin: null, notes: [] }} />
        </div>
      ))}
      {fields.length === 0 && message && <p className="px-3.5 py-2.5">{message}</p>}
      {(advice.length > 0 || result.fixable) && (
        <div className="space-y-2 px-3.5 py-2.5">
          {advice.map((line) => (
            <p key={line}>{line}</p>
          ))}
          {result.fixable && !canOperate && <NeedsOperator to="fix it on the author's branch" />}
          {result.fixable && canOperate && (
            <Button variant="primary" icon={Wrench} busy={isOpening} onClick={onFix}>
              Fix it on the author's branch
            </Button>
          )}
        </div>
      )}
    </div>
  );
}
