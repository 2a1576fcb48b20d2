import { stringify, type ToStringOptions } from 'yaml';
import type { Json } from '#lib/base/kube/json.ts';
import { KUBERNETES_TAGS } from './parse.ts';

/** YAML that reads back as `value` in Kubernetes, Helm and Kustomize. */
export function printYaml(value: Json, style: ToStringOptions = {}): string {
  return stringify(value, {
    version: '1.1',
    compat: KUBERNETES_TAGS,
    aliasDuplicateObjects: false,
    lineWidth: 0,
    doubleQuotedAsJSON: true,
    flowCollectionPadding: false,
    ...style,
  });
}

export function printObjects(objects: readonly Json[]): string {
  return objects.map((object) => printYaml(object)).join('---\n');
}
