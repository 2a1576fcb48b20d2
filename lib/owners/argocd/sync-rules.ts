import type { KubeObject } from '#lib/base/kube/object.ts';
import { flag, list, part, text } from '../lenient.ts';
import type { SyncRules } from '../sync-rules.ts';
import { COMPARE_OPTIONS, optionsOf, prunes, SYNC_OPTIONS } from './sync-options.ts';
import { stagesOf } from './waves.ts';

const statusOfResources = part({
  resources: list(part({ group: text, kind: text, namespace: text, name: text, status: text, hook: flag })),
  history: list(part({ deployedAt: text })),
});

export function syncRules(app: KubeObject): SyncRules {
  const { resources, history } = statusOfResources.parse(app.status);
  // One without a status is a hook, or only bears a tracking mark that was copied from another object.
  const objects = resources
    .filter(({ status, hook }) => status && !hook)
    .map(({ group, kind, namespace, name }) => ({ group, kind, namespace: namespace || null, name }));
  return {
    inventory: () => ({ objects, syncedAt: history.at(-1)?.deployedAt }),
    stages: (tasks) => stagesOf(app, tasks),
    prunes: (live) => prunes(app, live),
    pruneProtection: (live) => ({
      [SYNC_OPTIONS]: [...optionsOf(live), 'Prune=false'].join(','),
      // Without this, the Application would read OutOfSync for as long as the object stays.
      [COMPARE_OPTIONS]: [...optionsOf(live, COMPARE_OPTIONS), 'IgnoreExtraneous'].join(','),
    }),
    awaitsHealth: true,
    awaitsPruning: true,
  };
}
