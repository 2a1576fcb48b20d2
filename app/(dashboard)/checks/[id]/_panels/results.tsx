import type { ReactNode } from 'react';
import { Badge } from '#app/_ui/badge.tsx';
import { Failure, Notice } from '#app/_ui/notice.tsx';
import { Panel } from '#app/_ui/panel.tsx';
import { Waiting } from '#app/_ui/spinner.tsx';
import { objectName } from '#app/_ui/words.ts';
import type { CheckDetailBody } from '#lib/server/api/schemas/check.ts';
import { type Result, ResultCard } from './result-card.tsx';
import { useFix } from './use-fix.ts';

function isPlain({ verdict, advice, harms }: Result): boolean {
  return verdict === 'accepted' && advice.length === 0 && harms.length === 0;
}

export function Results({ check }: { check: CheckDetailBody }): ReactNode {
  const fix = useFix(check.id);
  if (check.state === 'checking') return <Waiting>Rendering the merge and asking the clusters…</Waiting>;
  const notable = check.results.filter((result) => !isPlain(result));
  const plain = check.results.filter(isPlain);
  return (
    <>
      <Failure error={fix.error} />
      {check.errors.map((error) => (
        <Notice key={error} tone="caution" title="Not judged">
          {error}
        </Notice>
      ))}
      {notable.length > 0 && (
        <Panel title="Needs attention">
          {notable.map((result) => (
            <ResultCard
              key={result.key}
              result={result}
              isOpening={fix.variables === result.key && !fix.isError}
              onFix={() => fix.mutate(result.key)}
            />
          ))}
        </Panel>
      )}
      {check.awaitsAcceptance && check.pullRequest.state === 'open' && (
        <Notice title="If this data is meant to go">
          Someone with write access can comment <code>/thaw accept-data-loss</code> on the pull request. It
          counts only for what Thaw has named by then.
        </Notice>
      )}
      {plain.length > 0 && (
        <Panel title="Accepted">
          <ul className="card divide-y">
            {plain.map((result) => (
              <li key={result.key} className="flex flex-wrap items-center gap-x-2 px-3.5 py-2">
                {objectName(result)}
                {result.action === 'create' && <Badge>New, not dry-run</Badge>}
                {result.effect === 'prune' && <Badge>Pruned</Badge>}
                <span className="ml-auto text-xs text-muted">
                  {result.owner?.name} · {result.cluster}
                </span>
              </li>
            ))}
          </ul>
        </Panel>
      )}
    </>
  );
}
