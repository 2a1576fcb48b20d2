import type { KubeObject } from '#lib/base/kube/object.ts';
import type { Move } from '../../moves.ts';
import { SYNC_WAVE } from '../sync-options.ts';

/** Late among the PreSync hooks: a failing migration then stops the sync before anything is deleted. */
const JOB_WAVE = 1000;

export function runFirst(name: string, objects: KubeObject[]): Move {
  const hooks = objects.map((object, index) => {
    const annotations = {
      'argocd.argoproj.io/hook': 'PreSync',
      // A hook that leaves Git is never pruned, so it has to go by itself.
      'argocd.argoproj.io/hook-delete-policy': 'BeforeHookCreation,HookSucceeded',
      [SYNC_WAVE]: String(index === objects.length - 1 ? JOB_WAVE : JOB_WAVE - 1),
    };
    return { ...object, metadata: { ...object.metadata, annotations } };
  });
  return {
    changes: [{ type: 'add-objects', name, objects: hooks }],
    cleanUps: [[{ type: 'remove-added', name }]],
    warnings: [],
  };
}
