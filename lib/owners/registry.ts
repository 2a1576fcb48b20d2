import { Problem } from '#lib/base/errors/problem.ts';
import type { ObjectType } from '#lib/base/kube/object.ts';
import { argocd } from './argocd/index.ts';
import { fluxHelm } from './flux-helm/index.ts';
import { fluxKustomize } from './flux-kustomize/index.ts';
import { kapp } from './kapp/index.ts';
import { pipeline } from './pipeline/index.ts';
import type { OwnerTool } from './types.ts';

export const OWNER_TOOLS: readonly OwnerTool[] = [argocd, fluxKustomize, fluxHelm, kapp, pipeline];

export function toolNamed(id: string): OwnerTool {
  const tool = OWNER_TOOLS.find((candidate) => candidate.id === id);
  if (!tool)
    throw new Problem('not-found', `This version of Thaw does not know the tool ${id}. Upgrade Thaw.`);
  return tool;
}

export function toolOwning({ group, kind }: ObjectType): OwnerTool | undefined {
  return OWNER_TOOLS.find(({ kinds }) => kinds.some((type) => type.group === group && type.kind === kind));
}
