import { shortHash, withSuffix } from '#lib/base/kube/names.ts';
import { type KubeObject, refKey, refOf } from '#lib/base/kube/object.ts';
import type { Move, Refusal } from '#lib/owners/moves.ts';
import type { Facts } from '../types.ts';
import { type Grant, hookObjects } from './objects.ts';

/** Shell functions for every hook. They act on the one object that the environment names. */
const PRELUDE = `set -eu
live_uid() {
  kubectl get --namespace="$NAMESPACE" --ignore-not-found --output='jsonpath={.metadata.uid}' -- "$RESOURCE" "$NAME"
}
delete_old() {
  # The UID is a precondition, so the server refuses to delete a newer object of this name.
  printf '%s' "$DELETE_OPTIONS" | kubectl delete --raw "$API_PATH" --filename=- >/dev/null
}
await_gone() {
  while uid=$(live_uid) || exit 1; [ "$uid" = "$OLD_UID" ]; do sleep 1; done
  echo "Deleted $RESOURCE $NAME."
}
skip() {
  echo "$RESOURCE $NAME is no longer the object that was blocked. Nothing to do."
  exit 0
}
uid=$(live_uid)
`;

/** Ends the script unless the recorded object is still there. */
export const ONLY_ONCE = `[ "$uid" = "$OLD_UID" ] || skip\n`;
export const DELETE = 'delete_old\nawait_gone\n';

export interface Task {
  /** Goes into the Job's name. */
  verb: string;
  script: string;
  /** Left out, the hook may read its object but not delete it. */
  propagation?: 'Background' | 'Orphan';
  env?: Record<string, string>;
  args?: string[];
  grants?: Grant[];
  /** Where the Job runs, if its object is cluster-scoped. */
  namespace?: string;
  deadlineSeconds?: number;
  /** Whether it needs the owner to leave other objects alone while it runs. */
  changesOthers?: boolean;
}

export const UNREAD: Refusal = {
  refusal:
    "Thaw cannot read the live object, so a hook could not be tied to its UID. Give Thaw access to the object's cluster.",
};

/** A hook that is tied to the UID that `live` has now, in the owner's idiom. */
export function guardedHook(live: KubeObject, task: Task, facts: Facts): Move | Refusal {
  const object = refOf(live);
  const { uid } = live.metadata;
  const plural = facts.surroundings.plurals[refKey(object)];
  if (!uid || !plural) return UNREAD;
  const namespace = object.namespace ?? task.namespace ?? facts.hook.namespace;
  const scope = object.namespace ? `/namespaces/${object.namespace}` : '';
  const slug = object.name
    .toLowerCase()
    .replaceAll(/[^a-z\d]+/g, '-')
    .slice(0, 24);
  const name = withSuffix(`thaw-${task.verb}-${slug}`, shortHash(uid));
  const deletion = task.propagation && {
    API_PATH: `/${object.group ? 'apis' : 'api'}/${live.apiVersion}${scope}/${plural}/${encodeURIComponent(object.name)}`,
    DELETE_OPTIONS: JSON.stringify({ preconditions: { uid }, propagationPolicy: task.propagation }),
  };
  const resource = object.group ? `${plural}.${object.group}` : plural;
  const hook = {
    name,
    namespace,
    script: PRELUDE + task.script,
    env: {
      RESOURCE: resource,
      NAMESPACE: namespace,
      NAME: object.name,
      OLD_UID: uid,
      ...deletion,
      ...task.env,
    },
    args: task.args ?? [],
    grants: [
      { object, resource: plural, verbs: deletion ? ['get', 'delete'] : ['get'] },
      ...(task.grants ?? []),
    ],
    deadlineSeconds: task.deadlineSeconds ?? 900,
  };
  return facts.moves.runFirst(name, hookObjects(hook, facts.hook), {
    object,
    changesOthers: task.changesOthers ?? false,
  });
}
