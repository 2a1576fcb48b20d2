import { hasCulpritUnder } from '#lib/analysis/diagnose/blocked.ts';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import type { Move } from '#lib/owners/moves.ts';
import { setFields } from '#lib/source/edit/changes.ts';
import type { Change } from '#lib/source/edit/types.ts';
import { putWanted } from '../blocked.ts';
import { invalidAsNew } from '../hazards/recreation.ts';
import { replicaPin, replicaRisk } from '../hazards/replicas.ts';
import { adoptionRisk } from '../hazards/roll-out.ts';
import type { Misfit } from '../remedy.ts';
import { riskOf } from '../risk.ts';
import type { Facts, Risk } from '../types.ts';
import { DELETE, guardedHook, ONLY_ONCE, type Task, UNREAD } from './guarded.ts';
import { replicaGuard } from './replicas.ts';

interface Orphaning {
  risk: Risk;
  hook: Move;
  /** These must reach Git no later than the hook. */
  changes: Change[];
}

/** Judges deleting a workload while its pods and claims stay. `first` is what its hook does beforehand. */
export function assessOrphaning(
  blocked: Diagnosis,
  facts: Facts,
  first: Partial<Omit<Task, 'env'>> = {},
): Orphaning | Misfit {
  const { object, live } = blocked;
  if (!live) return UNREAD;
  const risk = riskOf(
    { deletes: [object] },
    replicaRisk(blocked, facts.surroundings),
    adoptionRisk(blocked),
    {
      warnings: hasCulpritUnder(blocked, 'spec', 'serviceName')
        ? ['Running pods keep their old DNS names until they are restarted.']
        : [],
    },
  );
  if (risk.dataLoss === 'certain')
    return { refusal: `This would destroy data. ${risk.warnings.join(' ')}`, risk };
  const guard = replicaGuard(blocked);
  const script = ONLY_ONCE + guard.script + (first.script ?? '') + DELETE;
  const hook =
    invalidAsNew(blocked) ??
    guardedHook(live, { verb: 'orphan', ...first, env: guard.env, script, propagation: 'Orphan' }, facts);
  if ('refusal' in hook) return hook;
  return {
    risk: riskOf(risk, { warnings: hook.warnings }),
    hook,
    changes: [...putWanted(blocked, facts), ...setFields(object, replicaPin(blocked))],
  };
}
