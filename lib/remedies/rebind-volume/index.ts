import { listCulprits } from '#lib/analysis/diagnose/blocked.ts';
import { describeRef, isType, refOf } from '#lib/base/kube/object.ts';
import { putWanted } from '../blocked.ts';
import { recreationRunbook } from '../hook/recreation.ts';
import type { Remedy } from '../remedy.ts';
import { assessHandOver } from './hand-over.ts';
import { assessVolume } from './volume.ts';

export const rebindVolume: Remedy = {
  id: 'rebind-volume',
  title: 'Rebind the volume',
  summary: 'A one-time hook protects the volume and replaces the claim. The data is bound again, or copied.',

  assess(blocked, facts) {
    const { object, desired } = blocked;
    if (isType(object, 'PersistentVolume')) return assessVolume(blocked, facts);
    if (!isType(object, 'PersistentVolumeClaim')) return { refusal: 'This is only for a claim or a volume.' };
    const handOver = assessHandOver(blocked, desired, facts);
    if ('refusal' in handOver) return handOver;
    const name = describeRef(object);
    const volume = handOver.volume.metadata.name;
    return {
      reason: `Volume ${volume} and its data are kept while the claim is replaced.`,
      risk: handOver.risk,
      riskWith: handOver.riskWith,
      // The new claim has the old one's name, so a pod that starts during a copy mounts it half filled.
      keepsStopped: (answers) => (handOver.choose(answers).copies ? handOver.users.map(refOf) : []),
      questions: handOver.questions,
      usesMove: 'once',
      runbook: (answers) => {
        const { hook, copies, volumeChanges, undo, gates } = handOver.choose(answers);
        const then = copies
          ? 'copies the data into a new claim of the same name'
          : 'reserves the volume for the new claim';
        return recreationRunbook(blocked, hook, {
          title: `Replace ${name} and keep its data`,
          description: `A hook sets volume ${volume} to Retain, stops the pods, deletes ${name} and ${then}, which has the new ${listCulprits(blocked)}.`,
          undo,
          changes: [...putWanted(blocked, facts), ...volumeChanges],
          gates,
        });
      },
    };
  },
};
