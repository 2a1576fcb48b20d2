import type { ReactNode } from 'react';
import { CodeBlock } from '#app/_ui/code-block.tsx';
import { Disclosure } from '#app/_ui/disclosure.tsx';
import type { IncidentBody } from '#lib/server/api/schemas/incident.ts';

export function RawMessage({ incident }: { incident: IncidentBody }): ReactNode {
  if (incident.message === '') return null;
  return (
    // With no diagnosis to read, the message is the evidence.
    <Disclosure title="Raw message" open={incident.diagnosis.state === 'not-needed'}>
      <CodeBlock label="message" text={incident.message} />
    </Disclosure>
  );
}
