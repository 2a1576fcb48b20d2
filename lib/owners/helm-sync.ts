import type { KubeObject, ObjectRef } from '#lib/base/kube/object.ts';
import { ranks, type SyncRules, type SyncTask } from './sync-rules.ts';

const RELEASE = 'meta.helm.sh/release-name';
const POLICY = 'helm.sh/resource-policy';
const HOOK = 'helm.sh/hook';

/** A Helm upgrade, whoever starts it. `labels` are those that all of the release's objects bear. */
export function helmSyncRules(objects: ObjectRef[], labels: string): SyncRules {
  return {
    inventory(applied) {
      const [release] = applied.flatMap(({ metadata }) => metadata.annotations?.[RELEASE] ?? []);
      const has = ({ metadata: { annotations = {}, ownerReferences } }: KubeObject): boolean =>
        annotations[RELEASE] === release && !annotations[HOOK] && !ownerReferences;
      return { objects, ...(release && { labelled: { selector: labels, has } }) };
    },
    stages: (tasks) => ranks(tasks.map(positionOf)),
    prunes: ({ metadata }) => metadata.annotations?.[POLICY] !== 'keep',
    pruneProtection: () => ({ [POLICY]: 'keep' }),
    looksUp: true,
  };
}

function positionOf({ verb, object }: SyncTask): number[] | null {
  if (verb !== 'hook') return [verb === 'apply' ? 1 : 2];
  const { [HOOK]: events = '', [`${HOOK}-weight`]: weight } = object.metadata.annotations ?? {};
  const phase = events.includes('pre-upgrade') ? 0 : events.includes('post-upgrade') ? 3 : null;
  return phase === null ? null : [phase, Number(weight) || 0];
}
