import { Problem } from '#lib/base/errors/problem.ts';
import { findObject, type KubeObject, refOf } from '#lib/base/kube/object.ts';
import type { ObservedOwner } from '#lib/owners/types.ts';
import type { Render, Workspace } from '#lib/source/workspace/types.ts';

/** Thaw's own render, filled in from the tool's API where Thaw cannot reproduce it, as with a plugin. */
export async function completeRender(owner: ObservedOwner, workspace: Workspace): Promise<Render> {
  const own = await workspace.render().catch(async (error: unknown): Promise<Render> => {
    if (!(error instanceof Problem) || !(await owner.view())) throw error;
    return { objects: [], hooks: [], notes: [error.message], partial: true };
  });
  const view = own.partial || own.objects.some(isSecret) ? await owner.view() : null;
  if (!view) return own;

  // A masked Secret compares only with another masked one, and a real one only with a real one.
  const isMasked = view.destination === owner.destination;
  const kept = own.objects.filter((object) => !(isMasked && isSecret(object)));
  const added = (await view.desired()).filter(
    (object) => (isSecret(object) ? isMasked : own.partial) && !findObject(kept, refOf(object)),
  );
  const notes = own.partial
    ? [...own.notes, `The desired objects come from ${owner.tool.label}'s API.`]
    : own.notes;
  return { ...own, objects: [...kept, ...added], notes };
}

function isSecret({ apiVersion, kind }: KubeObject): boolean {
  return apiVersion === 'v1' && kind === 'Secret';
}
