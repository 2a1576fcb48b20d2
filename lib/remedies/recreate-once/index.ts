import { listCulprits } from '#lib/analysis/diagnose/blocked.ts';
import { describeRef } from '#lib/base/kube/object.ts';
import { assessRecreation } from '../hazards/recreation.ts';
import { isStorage, STILL_UNBOUND } from '../hazards/storage.ts';
import { DELETE, guardedHook, ONLY_ONCE, type Task, UNREAD } from '../hook/guarded.ts';
import { recreationRunbook } from '../hook/recreation.ts';
import { replicaGuard } from '../hook/replicas.ts';
import type { Remedy } from '../remedy.ts';
import { riskOf } from '../risk.ts';

export const recreateOnce: Remedy = {
  id: 'recreate-once',
  title: 'Recreate once',
  summary: 'A one-time hook deletes exactly this object, and the sync creates it with the new value.',

  assess(blocked, facts) {
    const recreation = assessRecreation(blocked, facts);
    if ('refusal' in recreation) return recreation;
    const { script, env } = replicaGuard(blocked);
    const task: Task = {
      verb: 'recreate',
      script: ONLY_ONCE + script + (isStorage(blocked.object) ? STILL_UNBOUND : '') + DELETE,
      env,
      propagation: 'Background',
    };
    const hook = blocked.live ? guardedHook(blocked.live, task, facts) : UNREAD;
    if ('refusal' in hook) return { ...hook, risk: recreation.risk };
    const name = describeRef(blocked.object);
    return {
      reason: `${name} is gone ${hook.downtime ? 'until the next sync' : 'for a moment'}. The hook is tied to its UID, so it cannot fire twice.`,
      risk: riskOf(recreation.risk, { warnings: hook.warnings, downtime: hook.downtime }),
      usesMove: 'once',
      runbook: () =>
        recreationRunbook(blocked, hook, {
          title: `Recreate ${name} once`,
          description: `A hook deletes ${name}, and the sync creates it with the new ${listCulprits(blocked)}.`,
          changes: recreation.changes,
        }),
    };
  },
};
