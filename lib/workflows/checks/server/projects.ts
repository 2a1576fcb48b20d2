import { hash } from 'node:crypto';
import type { Project } from '#lib/clients/forges/types.ts';
import { repositoryKey } from '#lib/clients/git/url.ts';
import { OWNER_TOOLS } from '#lib/owners/registry.ts';
import type { OwnerId } from '#lib/owners/types.ts';
import type { Owner } from '#lib/store/db/generated/client.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';

/** A repository on a forge that owners deploy from. */
export interface Deployed {
  project: Project;
  /** The `repositoryKey` of each way that they spell it. */
  repositories: string[];
}

export type OwnerRow = OwnerId & Pick<Owner, 'id'>;

/** A pipeline does not sync by itself, and has no definition to render. */
function syncingTools(): string[] {
  return OWNER_TOOLS.filter(({ kinds }) => kinds.length > 0).map(({ id }) => id);
}

/** By `Project.key`. */
export async function deployedProjects({ db, forges }: Runtime): Promise<Map<string, Deployed>> {
  const rows = await db.$queryRaw<{ url: string }[]>`
    SELECT DISTINCT source->>'repository' AS url FROM "Owner", jsonb_array_elements("sources") AS source
    WHERE "goneAt" IS NULL AND "tool" = ANY(${syncingTools()})`;
  const deployed = new Map<string, Deployed>();
  for (const { url } of rows) {
    const project = forges.project(url);
    if (!project) continue;
    const known = deployed.get(project.key)?.repositories ?? [];
    deployed.set(project.key, { project, repositories: [...new Set([...known, repositoryKey(url)])] });
  }
  return deployed;
}

export function ownersOf({ db }: Runtime, repositories: string[]): Promise<OwnerRow[]> {
  return db.owner.findMany({
    where: { goneAt: null, tool: { in: syncingTools() }, repositories: { hasSome: repositories } },
    select: { id: true, tool: true, cluster: true, kind: true, namespace: true, name: true },
    orderBy: { id: 'asc' },
  });
}

/** A report holds for as long as this stays the same, or until the cluster moves. */
export function inputsOf(head: string, base: string, owners: OwnerRow[]): string {
  return hash('sha1', [head, base, ...owners.map(({ id }) => id)].join(), 'base64');
}
