import type { KubeObject } from '#lib/base/kube/object.ts';
import type { ApplyMode } from '#lib/clients/cluster/types.ts';
import { appOptions, optionsOf } from './sync-options.ts';

export function applyMode(owner: KubeObject, desired: KubeObject): ApplyMode {
  const ownOptions = optionsOf(desired);
  const options = [...appOptions(owner), ...ownOptions];
  // Replace wins over server-side apply. It sends the whole object, which the three-way patch is nearest to.
  const isServerSide =
    options.includes('ServerSideApply=true') &&
    !ownOptions.includes('ServerSideApply=false') &&
    !options.includes('Replace=true');
  return { type: isServerSide ? 'server-side' : 'client-side', manager: 'argocd-controller' };
}
