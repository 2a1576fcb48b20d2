import { Box, FileCode, GitCommitHorizontal, Layers, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Field } from '#app/_incidents/field-values.tsx';
import { ExternalLink } from '#app/_ui/external-link.tsx';
import { TimeAgo } from '#app/_ui/time.tsx';
import { objectName, shortRevision } from '#app/_ui/words.ts';
import type { IncidentBody } from '#lib/server/api/schemas/incident.ts';

interface Props {
  origin: NonNullable<Field['origin']>;
  path: string;
  incident: IncidentBody;
}

export function OriginChain({ origin, path, incident }: Props): ReactNode {
  return (
    <ol aria-label={`Origin of ${path}`} className="px-3.5 py-3.5">
      <Hop icon={GitCommitHorizontal} name="Commit">
        <ExternalLink href={origin.commitUrl}>
          <code>{shortRevision(origin.commit)}</code>
        </ExternalLink>
        <span>{origin.subject}</span>
        <span className="text-muted">
          {origin.author} · <TimeAgo at={origin.committedAt} />
        </span>
      </Hop>
      <Hop icon={FileCode} name="File">
        <ExternalLink href={origin.fileUrl}>
          <code>
            {origin.file}:{origin.line}
          </code>
        </ExternalLink>
        {origin.key && <code className="text-muted">{origin.key}</code>}
      </Hop>
      <Hop icon={Layers} name="Render">
        {origin.explanation}
      </Hop>
      <Hop icon={Box} name="Field">
        <code>{path}</code>
        <span className="text-muted">of {objectName(incident.resource)}</span>
      </Hop>
    </ol>
  );
}

function Hop({
  icon: Icon,
  name,
  children,
}: {
  icon: LucideIcon;
  name: string;
  children: ReactNode;
}): ReactNode {
  return (
    <li className="group flex gap-2.5">
      <span className="flex flex-col items-center gap-0.75 pt-0.75 text-muted">
        <Icon />
        <span className="grow border-l border-edge group-last:hidden" />
      </span>
      <span className="w-14 shrink-0 text-muted">{name}</span>
      <span className="flex min-w-0 flex-wrap items-baseline gap-x-2 pb-3 group-last:pb-0">{children}</span>
    </li>
  );
}
