import type { Files } from '#e2e/lab/index.ts';
import { yaml } from '#e2e/remedies/sources.ts';
import type { StageOptions } from '#e2e/remedies/stage.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { getAt, scalarsOf, setAt } from '#lib/base/kube/path.ts';
import { GENERATED, manifestsOf } from './manifests.ts';
import type { Shop } from './shop.ts';

type Parts = [name: string, object: KubeObject][];

function filesOf(parts: Parts, folder: string, print: (object: KubeObject) => string = yaml): Files {
  return Object.fromEntries(parts.map(([name, object]) => [`${folder}/${name}.yaml`, print(object)]));
}

/** A value that differs in `other` comes from the values file. Any other difference is an edit of a template. */
function chartOf(parts: Parts, other: Record<string, KubeObject | null>): Files {
  const values: Record<string, unknown> = {};
  const templates = parts.map(([name, object]): Parts[number] => [
    name,
    [...scalarsOf(object)].reduce((template, { path, value }) => {
      if ((getAt(other[name] ?? undefined, path) ?? value) === value) return template;
      const key = [name, ...path].join('_').replaceAll(/\W/g, '');
      values[key] = value;
      return setAt(template, path, `VALUE_${key}`);
    }, object),
  ]);
  const print = (object: KubeObject): string =>
    yaml(object)
      .replaceAll(/VALUE_(\w+)/g, '{{ .Values.$1 }}')
      .replaceAll(GENERATED, '{{ randAlphaNum 16 | b64enc }}');
  return {
    'app/Chart.yaml': yaml({ apiVersion: 'v2', name: 'shop', version: '1.0.0' }),
    'app/values.yaml': yaml(values),
    ...filesOf(templates, 'app/templates', print),
  };
}

/** The repository that holds `shop`. `other` is the shop on the other side of the change. */
export function sourceOf(shop: Shop, other: Shop): Files {
  const parts = Object.entries(manifestsOf(shop)).filter((part): part is Parts[number] => part[1] !== null);
  switch (shop.format) {
    case 'plain':
      return filesOf(parts, 'app');
    case 'helm':
      return chartOf(parts, manifestsOf(other));
    case 'kustomize':
      return {
        ...filesOf(parts, 'base'),
        'base/kustomization.yaml': yaml({ resources: parts.map(([name]) => `${name}.yaml`) }),
        'app/kustomization.yaml': yaml({ resources: ['../base'], namePrefix: 'prod-' }),
      };
  }
}

/** The commit that takes the repository from one shop to the other. */
export function commitOf(from: Shop, to: Shop): Files {
  const removed = Object.keys(sourceOf(from, to)).map((path): [string, null] => [path, null]);
  return { ...Object.fromEntries(removed), ...sourceOf(to, from) };
}

export function stageOptionsOf({ sync: { prune, pruneLast, serverSide } }: Shop): StageOptions {
  const syncOptions = [
    ...(pruneLast ? ['PruneLast=true'] : []),
    ...(serverSide ? ['ServerSideApply=true'] : []),
  ];
  return { syncPolicy: { automated: { prune, selfHeal: true }, syncOptions } };
}
