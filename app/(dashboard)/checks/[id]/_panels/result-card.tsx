import { Lock, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCan } from '#app/_api/use-session.ts';
import { FieldValues } from '#app/_incidents/field-values.tsx';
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

interface Props {
  result: Result;
  isOpening: boolean;
  onFix: () => void;
}

export function ResultCard({ result, isOpening, onFix }: Props): ReactNode {
  const { fields, message, advice } = result;
  const canOperate = useCan('operator');
  const [label, tone] = result.risksData ? (['May lose data', 'danger'] as const) : VERDICTS[result.verdict];
  return (
    <div className="card divide-y overflow-hidden">
      <div className="flex flex-wrap items-center gap-2 bg-subtle px-3.5 py-2.5">
        <h3 className="font-semibold">{objectName(result)}</h3>
        <Badge tone={tone}>{label}</Badge>
        <span className="ml-auto text-xs text-muted">
          {result.owner?.name} · {result.cluster}
        </span>
      </div>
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
