import { toolNamed } from '#lib/owners/registry.ts';
import type { Owner } from '#lib/store/db/generated/client.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import type { OwnerBody } from '../schemas/owner.ts';

export function presentOwner({ settings }: Runtime, owner: Omit<Owner, 'goneAt'>): OwnerBody {
  const { id, tool, cluster, kind, namespace, name, project, sources } = owner;
  const known = toolNamed(tool);
  const url = known.pageUrl?.(owner, settings) ?? null;
  return { id, tool, toolLabel: known.label, cluster, kind, namespace, name, project, url, sources };
}
