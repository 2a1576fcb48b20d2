import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Value } from '#app/_incidents/field-values.tsx';
import { ChoiceCard } from '#app/_ui/choice-card.tsx';
import { Panel } from '#app/_ui/panel.tsx';
import type { IncidentBody } from '#lib/server/api/schemas/incident.ts';

const INTENTS = [
  { id: 'unsure', title: 'No, or I am not sure', text: 'Get the sync going again with the least risk.' },
  {
    id: 'intended',
    title: 'Yes, it must take effect',
    text: 'The cluster should end up with the new value.',
  },
  { id: 'cosmetic', title: 'It is only cosmetic', text: 'Git may say one thing and the cluster another.' },
] as const;

export type Intent = (typeof INTENTS)[number]['id'];

export function intentOf(chosen: string | null, { requested }: IncidentBody): Intent {
  return INTENTS.find(({ id }) => id === chosen)?.id ?? (requested ? 'intended' : 'unsure');
}

interface Props {
  incident: IncidentBody;
  intent: Intent;
  onChoose: (intent: Intent) => void;
}

export function IntentQuestion({ incident, intent, onChoose }: Props): ReactNode {
  return (
    <Panel title="Did you mean this change?">
      <ul className="divide-y rounded-lg border bg-subtle">
        {incident.fields.map(({ path, live, desired, origin }) => (
          <li key={path} className="flex flex-wrap items-center gap-x-2.5 gap-y-1 px-3.5 py-2.5">
            <code className="mr-2 font-semibold">{path}</code>
            <Value value={live} />
            <ArrowRight className="text-muted" aria-label="becomes" />
            <Value value={desired} />
            {origin && !incident.requested && (
              <span className="text-xs text-muted lg:ml-auto">
                {origin.subject} · {origin.author}
              </span>
            )}
          </li>
        ))}
      </ul>
      <div role="radiogroup" aria-label="Intent" className="grid gap-2.5 lg:grid-cols-3">
        {INTENTS.map(({ id, title, text }) => (
          <ChoiceCard
            key={id}
            group="intent"
            title={title}
            checked={id === intent}
            onChoose={() => onChoose(id)}
          >
            <p className="text-muted">{text}</p>
          </ChoiceCard>
        ))}
      </div>
    </Panel>
  );
}
