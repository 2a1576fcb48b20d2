import { quote } from 'shell-quote';
import type { KubeObject } from '#lib/base/kube/object.ts';

/** A command of the Argo CD CLI. Without the namespace it would look in Argo CD's own. */
export function appCommand({ metadata }: KubeObject, verb: string, ...flags: string[]): string {
  return quote(['argocd', 'app', verb, `${metadata.namespace}/${metadata.name}`, ...flags]);
}
