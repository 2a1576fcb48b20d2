import { hash } from 'node:crypto';
import { isJsonObject } from '#lib/base/kube/json.ts';
import { isType, type KubeObject, refOf } from '#lib/base/kube/object.ts';
import { getAt, type Path, setAt } from '#lib/base/kube/path.ts';
import { listAt } from '#lib/base/kube/read.ts';
import { CONTROLLERS, POD_LABELS, SELECTOR } from '#lib/base/kube/workloads.ts';
import type { ApplyMode } from '#lib/clients/cluster/types.ts';

export const APP_LABEL = 'kapp.k14s.io/app';
export const ASSOCIATION_LABEL = 'kapp.k14s.io/association';
export const NO_SCOPING = 'kapp.k14s.io/disable-default-label-scoping-rules';
export const NO_OWNERSHIP = 'kapp.k14s.io/disable-default-ownership-label-rules';
export const UPDATE_STRATEGY = 'kapp.k14s.io/update-strategy';
const OLDER_NO_SCOPING = 'kapp.k14s.io/disable-label-scoping';

/** Any value gets the same verdict on an object that does not have the label yet. */
const UNKNOWN_ID = 'id-of-the-app';

/** The id that kapp made up for the app, where a refusal quotes its label. */
export function appIdIn(message: string): string | null {
  return /kapp\.k14s\.io\/app\\*": ?\\*"([\w.-]{1,63})/.exec(message)?.[1] ?? null;
}

/** How kapp sends objects. Without `appId`, an object that has the label is taken to be this app's. */
export function kappMode(appId: string | null): ApplyMode {
  return {
    type: 'client-side',
    manager: 'kapp',
    record: 'kapp.k14s.io/original',
    sends: (desired, live) =>
      desired.metadata.annotations?.[UPDATE_STRATEGY] === 'skip'
        ? null
        : withKappLabels(desired, appId ?? live.metadata.labels?.[APP_LABEL] ?? UNKNOWN_ID),
  };
}

/** The object after kapp's default ownership and label scoping rules. */
export function withKappLabels(object: KubeObject, appId: string): KubeObject {
  const { namespace, group, kind, name } = refOf(object);
  const association = `v1.${hash('md5', `${namespace ?? ''}/${group}/${kind}/${name}`)}`;
  const has = (annotation: string): boolean => object.metadata.annotations?.[annotation] !== undefined;
  const owned = [['metadata', 'labels'], ...(has(NO_OWNERSHIP) ? [] : templateLabels(object))];
  const scoped = has(NO_SCOPING) || has(OLDER_NO_SCOPING) ? [] : selectors(object);
  return [
    ...owned.map((path) => ({ path: [...path, ASSOCIATION_LABEL], value: association })),
    ...[...owned, ...scoped].map((path) => ({ path: [...path, APP_LABEL], value: appId })),
  ].reduce((labelled, { path, value }) => setAt(labelled, path, value), object);
}

function templateLabels(object: KubeObject): Path[] {
  if (isType(refOf(object), 'CronJob.batch')) return [['spec', 'jobTemplate', ...POD_LABELS]];
  if (!isType(refOf(object), ...CONTROLLERS, 'Job.batch')) return [];
  const claims = listAt(object, 'spec', 'volumeClaimTemplates');
  return [
    POD_LABELS,
    ...claims.map((_, index) => ['spec', 'volumeClaimTemplates', index, 'metadata', 'labels']),
  ];
}

/** kapp adds to a selector that is there, and makes none. */
function selectors(object: KubeObject): Path[] {
  const paths = isType(refOf(object), 'Service')
    ? [SELECTOR]
    : isType(refOf(object), ...CONTROLLERS, 'Job.batch')
      ? [[...SELECTOR, 'matchLabels']]
      : [];
  return paths.filter((path) => isJsonObject(getAt(object, path)));
}
