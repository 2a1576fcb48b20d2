import type { KubeObject } from '#lib/base/kube/object.ts';
import type { Path } from '#lib/base/kube/path.ts';
import { listAt } from '#lib/base/kube/read.ts';

export function nodePorts(service: KubeObject): Path[] {
  return listAt(service, 'spec', 'ports').map((_, index) => ['spec', 'ports', index, 'nodePort']);
}

/** The fields whose values no two Services can share. */
export function allocations(service: KubeObject): Path[] {
  const fields = ['clusterIP', 'clusterIPs', 'healthCheckNodePort'].map((key) => ['spec', key]);
  return [...fields, ...nodePorts(service)];
}
