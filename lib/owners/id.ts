import { hash } from 'node:crypto';
import { describeRef, type KubeObject } from '#lib/base/kube/object.ts';
import type { OwnerId, OwnerTool } from './types.ts';

export function ownerIdOf(tool: OwnerTool, cluster: string, { kind, metadata }: KubeObject): OwnerId {
  return { tool: tool.id, cluster, kind, namespace: metadata.namespace ?? null, name: metadata.name };
}

/** The id of an owner's row. A stored format. */
export function ownerKey({ tool, cluster, kind, namespace, name }: OwnerId): string {
  return hash('sha256', JSON.stringify([tool, cluster, kind, namespace, name])).slice(0, 32);
}

export function describeOwner(id: OwnerId): string {
  return `${describeRef(id)} on ${id.cluster}`;
}
