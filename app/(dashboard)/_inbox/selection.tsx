import { useState, type ReactNode } from 'react';
import { useCan } from '#app/_api/use-session.ts';
import { useKeys } from '#app/_state/use-keys.ts';
import type { IncidentBody } from '#lib/server/api/schemas/incident.ts';

export interface Selection {
  ticked: IncidentBody[];
  /** What an action is for: the ticked incidents, or else the one that the keyboard is on. */
  targets: IncidentBody[];
  tick: (ids: string[], on: boolean) => void;
  pointAt: (id: string) => void;
  clear: () => void;
}

/** Only rows that are on the page count, so that no action reaches an incident that cannot be seen. */
export function useSelection(rows: IncidentBody[]): Selection {
  const [ids, setIds] = useState(new Set<string>());
  const [cursor, setCursor] = useState<string | null>(null);
  const ticked = rows.filter(({ id }) => ids.has(id));
  const at = rows.findIndex(({ id }) => id === cursor);
  const tick = (some: string[], on: boolean): void =>
    setIds(on ? ids.union(new Set(some)) : ids.difference(new Set(some)));
  const focus = (index: number): void => document.getElementById(`row-${rows[index]?.id}`)?.focus();
  const clear = (): void => {
    setIds(new Set());
    setCursor(null);
  };
  useKeys({
    j: () => focus(at + 1),
    k: () => focus(Math.max(0, at - 1)),
    x: () => tick(cursor ? [cursor] : [], !ids.has(cursor ?? '')),
    '*': () =>
      tick(
        rows.map(({ id }) => id),
        true,
      ),
    '/': () => document.querySelector<HTMLElement>('input[type=search]')?.focus(),
    Escape: clear,
  });
  return {
    ticked,
    targets: ticked.length > 0 ? ticked : rows.filter(({ id }) => id === cursor),
    tick,
    pointAt: setCursor,
    clear,
  };
}

export function SelectBox({
  label,
  ids,
  selection,
}: {
  label: string;
  ids: string[];
  selection: Selection;
}): ReactNode {
  if (!useCan('operator')) return null;
  return (
    <label className="-mx-2 flex h-10 shrink-0 items-center px-2">
      <input
        type="checkbox"
        className="size-3.5"
        aria-label={label}
        checked={ids.every((id) => selection.ticked.some((one) => one.id === id))}
        onChange={(event) => selection.tick(ids, event.target.checked)}
      />
    </label>
  );
}
