import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { listAt, textAt } from '#lib/base/kube/read.ts';

/** By the verb in the Job's name. */
const REMEDIES: Record<string, string> = {
  recreate: 'recreate-once',
  orphan: 'orphan-recreate',
  grow: 'grow-volumes',
  rebind: 'rebind-volume',
};

/** One of Thaw's own hooks that deletes an object. What any other Job does cannot be told from its manifest. */
export interface DeletingHook {
  remedy: string;
  job: KubeObject;
  /** The name of the object that it deletes, and the one UID that it acts on. */
  name: string;
  uid: string;
}

export function deletingHooks(objects: KubeObject[]): DeletingHook[] {
  return objects.flatMap((job) => {
    const remedy = job.kind === 'Job' && REMEDIES[/^thaw-([a-z]+)-/.exec(job.metadata.name)?.[1] ?? ''];
    const env = listAt(job, 'spec', 'template', 'spec', 'containers', 0, 'env');
    const [name, uid, deletion] = ['NAME', 'OLD_UID', 'DELETE_OPTIONS'].map((key) =>
      textAt(
        env.find((entry) => textAt(entry, 'name') === key),
        'value',
      ),
    );
    return typeof remedy === 'string' && name && uid && deletion ? [{ remedy, job, name, uid }] : [];
  });
}

export function hookFor(hooks: DeletingHook[], { live }: Diagnosis): DeletingHook | undefined {
  return hooks.find(({ uid }) => uid === live?.metadata.uid);
}
