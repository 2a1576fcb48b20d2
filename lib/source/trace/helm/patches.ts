import { opened } from '#lib/base/yaml/embedded.ts';
import type { HelmSource } from '#lib/source/render/recipe.ts';
import { pathInPatch } from '../kustomize/patches.ts';
import { spotOf, type Spot } from '../spot.ts';
import type { Subject } from '../subject.ts';

/** Where the last post-renderer patch that says what the field has now says it. */
export async function patchSetting(subject: Subject, { postRender }: HelmSource): Promise<Spot | null> {
  for (const { value, from } of (postRender?.renderers ?? [])
    .flatMap(({ patches }) => patches)
    .toReversed()) {
    const spot = await spotOf(subject.snapshot, from, ['patch']);
    const found = pathInPatch({ body: opened(value.patch), target: value.target, spot }, subject);
    if (found) return spotOf(subject.snapshot, from, ['patch', ...found.path]);
  }
  return null;
}
