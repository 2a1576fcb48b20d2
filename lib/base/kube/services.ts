import type { KubeObject } from './object.ts';
import type { Path } from './path.ts';
import { listAt } from './read.ts';

export function nodePorts(service: KubeObject): Path[] {
  return listAt(service, 'spec', 'ports').map((_, index) => ['spec', 'ports', index, 'nodePort']);
}

/** The fields whose values no two Services can share. */
export function allocations(service: KubeObject): Path[] {
  const fields = ['clusterIP', 'clusterIPs', 'healthCheckNodePort'].map((key) => ['spec', key]);
  return [...fields, ...nodePorts(service)];
}
