import type { Json } from '#lib/base/kube/json.ts';
import { getAt } from '#lib/base/kube/path.ts';
import { listAt } from '#lib/base/kube/read.ts';
import type { Snapshot } from '#lib/source/render/snapshot.ts';
import { type Kustomization } from '#lib/source/trace/kustomize/kustomization.ts';
import type { Spot } from '#lib/source/trace/spot.ts';
import { write, type Draft } from '../draft.ts';
import { append } from './overlay.ts';

/** Takes the label at `spot` out of selectors and keeps it on metadata, with or without pod templates. */
export async function* labelDrafts(
  snapshot: Snapshot,
  kustomization: Kustomization,
  spot: Spot,
  value: Json,
): AsyncIterable<Draft> {
  if (!('path' in spot)) return;
  const label = String(spot.path.at(-1));
  const notes = [`The label ${label} stays on metadata and no longer goes into selectors.`];
  const [list, index = 0] = spot.path;
  const entry =
    spot.in === 'file' && list === 'labels'
      ? listAt(kustomization.value, 'labels')[Number(index)]
      : undefined;
  const isAlone = Object.keys(getAt(entry, ['pairs']) ?? {}).length === 1;
  for (const includeTemplates of [true, undefined]) {
    if (isAlone) {
      const flags = [
        {
          path: ['includeSelectors'],
          value: getAt(entry, ['includeSelectors']) === true ? false : undefined,
        },
        { path: ['includeTemplates'], value: includeTemplates },
      ];
      yield { snapshot: await write(snapshot, { ...spot, path: spot.path.slice(0, 2) }, flags), notes };
    } else {
      const moved = { pairs: { [label]: value }, ...(includeTemplates && { includeTemplates }) };
      yield {
        snapshot: await write(await append(snapshot, kustomization, 'labels', moved), spot, [{ path: [] }]),
        notes,
      };
    }
  }
}
