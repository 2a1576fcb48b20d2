import type { JsonObject } from '#lib/base/kube/json.ts';
import { refOf, type KubeObject } from '#lib/base/kube/object.ts';
import { numberAt } from '#lib/base/kube/read.ts';
import { DELETE, ONLY_ONCE, type Task } from '../hook/guarded.ts';
import type { Grant } from '../hook/objects.ts';

const RETAIN = `kubectl patch --type=merge --patch='{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}' -- persistentvolumes "$VOLUME"
`;

/** The script's arguments are `resource/name=replicas`. */
const STOP = `for user in "$@"; do kubectl scale --namespace="$NAMESPACE" --replicas=0 -- "\${user%=*}"; done
`;
const START = `for user in "$@"; do kubectl scale --namespace="$NAMESPACE" --replicas="\${user##*=}" -- "\${user%=*}"; done
`;

/** A mark on the volume lets a hook that was cut short go on, and keeps a finished one from starting over. */
const RELEASE = `mark=$(kubectl get --ignore-not-found --output='jsonpath={.metadata.annotations.thaw-rebinding}' -- persistentvolumes "$VOLUME")
[ "$uid" = "$OLD_UID" ] || [ "$mark" = "$OLD_UID" ] || skip
${RETAIN}kubectl annotate --overwrite -- persistentvolumes "$VOLUME" "thaw-rebinding=$OLD_UID"
${STOP}if [ "$uid" = "$OLD_UID" ]; then
  delete_old
  await_gone
fi
holder=$(kubectl get --output='jsonpath={.spec.claimRef.uid}' -- persistentvolumes "$VOLUME")
if [ "$holder" = "$OLD_UID" ]; then
  kubectl patch --type=merge --patch="$VOLUME_PATCH" -- persistentvolumes "$VOLUME"
fi
`;

const COPY = `printf '%s' "$COPY_OBJECTS" | kubectl apply --server-side --force-conflicts --validate=false --filename=-
while :; do
  state=$(kubectl get --namespace="$NAMESPACE" --output='jsonpath={.status.conditions[?(@.status=="True")].type}' -- jobs "$COPY_JOB")
  case $state in
    *Complete*) break ;;
    *Failed*) echo "The copy failed: see the log of Job $COPY_JOB, delete it and sync again. The old volume is untouched." >&2; exit 1 ;;
  esac
  sleep 2
done
`;

const FINISH = `kubectl annotate -- persistentvolumes "$VOLUME" thaw-rebinding-
`;

/** The finished copy's pod would keep both claims from ever being deleted. */
const DROP_COPY_JOB = `kubectl delete --namespace="$NAMESPACE" --wait=false -- jobs "$COPY_JOB"
`;

const DELETE_CLAIM = `claim_uid() {
  kubectl get --namespace="$NAMESPACE" --ignore-not-found --output='jsonpath={.metadata.uid}' -- persistentvolumeclaims "$CLAIM"
}
held=$(claim_uid)
if [ "$held" = "$CLAIM_UID" ]; then
  printf '%s' "$CLAIM_OPTIONS" | kubectl delete --raw "$CLAIM_PATH" --filename=- >/dev/null
fi
while held=$(claim_uid) || exit 1; [ "$held" = "$CLAIM_UID" ]; do sleep 1; done
`;

export function retainTask(volume: KubeObject): Task {
  return {
    verb: 'retain',
    script: ONLY_ONCE + RETAIN,
    env: { VOLUME: volume.metadata.name },
    grants: [mayPatch(volume)],
  };
}

/** Deletes a claim, and reserves its volume for another through `patch`. `copy` ends with the Job that copies. */
export function rebindTask(
  volume: KubeObject,
  patch: JsonObject,
  users: KubeObject[],
  copy: KubeObject[] = [],
): Task {
  const job = copy.at(-1);
  const copyEnv = job && {
    COPY_JOB: job.metadata.name,
    COPY_OBJECTS: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: copy }),
  };
  const mayCreate = copy.map((object) => ({
    object: refOf(object),
    resource: `${object.kind.toLowerCase()}s`,
    verbs: ['get', 'create', 'patch', ...(object === job ? ['delete'] : [])],
  }));
  return {
    verb: 'rebind',
    changesOthers: true,
    script: job ? RELEASE + COPY + START + FINISH + DROP_COPY_JOB : RELEASE + START + FINISH,
    propagation: 'Background',
    env: { VOLUME: volume.metadata.name, VOLUME_PATCH: JSON.stringify(patch), ...copyEnv },
    args: users.map(scaleArgument),
    grants: [mayPatch(volume), ...users.flatMap(mayScale), ...mayCreate],
    deadlineSeconds: job ? 86_400 : undefined,
  };
}

/** Deletes a volume's object, and its claim if it has one, and leaves the storage behind it. */
export function replaceVolumeTask(
  volume: KubeObject,
  claim: KubeObject | undefined,
  users: KubeObject[],
): Task {
  const task = retainTask(volume);
  if (!claim) return { ...task, verb: 'rebind', propagation: 'Background', script: task.script + DELETE };
  const { name, namespace, uid = '' } = claim.metadata;
  return {
    verb: 'rebind',
    propagation: 'Background',
    changesOthers: true,
    namespace,
    script: task.script + STOP + DELETE_CLAIM + START + DELETE,
    env: {
      ...task.env,
      CLAIM: name,
      CLAIM_UID: uid,
      CLAIM_PATH: `/api/v1/namespaces/${namespace}/persistentvolumeclaims/${name}`,
      CLAIM_OPTIONS: JSON.stringify({ preconditions: { uid } }),
    },
    args: users.map(scaleArgument),
    grants: [
      mayPatch(volume),
      { object: refOf(claim), resource: 'persistentvolumeclaims', verbs: ['get', 'delete'] },
      ...users.flatMap(mayScale),
    ],
  };
}

function mayPatch(volume: KubeObject): Grant {
  return { object: refOf(volume), resource: 'persistentvolumes', verbs: ['get', 'patch'] };
}

function mayScale(user: KubeObject): Grant[] {
  const resource = `${user.kind.toLowerCase()}s`;
  return [
    { object: refOf(user), resource, verbs: ['get'] },
    { object: refOf(user), resource: `${resource}/scale`, verbs: ['get', 'patch'] },
  ];
}

function scaleArgument(user: KubeObject): string {
  return `${user.kind.toLowerCase()}s.apps/${user.metadata.name}=${numberAt(user, 'spec', 'replicas') ?? 1}`;
}
