import { type Action, ANY_UID, type Guard, MARK, type Task } from '#lib/owners/hook-actions.ts';

/** A hook that ends with this has changed nothing, and another try would end the same way. */
export const REFUSED = 3;

const HEAD = `set -euf
get() { kubectl get --namespace="$namespace" --ignore-not-found --output="jsonpath=$1" -- "$type" "$name"; }
refuse() { echo "$1 Nothing was changed. Make a new plan." >&2; exit ${REFUSED}; }
has() { case " $1 " in *" $2 "*) ;; *) return 1 ;; esac; }
each() { while read -r verb type namespace name rest; do "$1"; done <<END
$2
END
}
due= moot= resumed= deletes=
# A task is due while the object with its UID exists, or its volume shows that it was cut short.
find_due() {
  set -- $rest
  if [ "$verb" = delete ] && has "$due" "$task"; then deletes=yes; fi
  [ "$verb" = when ] || return 0
  task=$1 uid=$(get '{.metadata.uid}') mark=
  if [ -n "\${2-}" ]; then mark=$(type=PersistentVolume name=$2; get '{.metadata.annotations.${MARK}}'); fi
  if [ "$mark" = "$task" ]; then resumed=yes due="$due $task"; fi
  if [ "$uid" = "$task" ] || { [ -n "$uid" ] && [ "$task" = ${ANY_UID} ]; }; then due="$due $task"; fi
}
`;

/** Each compares `$now` with the line's first two words. */
const GUARDS: Record<Guard['verb'], string> = {
  expect: `uid=$(get '{.metadata.uid}')
      [ "$uid" != "$first" ] || [ "\${now:--}" = "$second" ] || differs="$type $name now has \${now:-nothing} at $*, not $second."`,
  most: `uid=$(get '{.metadata.uid}')
      [ "$uid" != "$first" ] || [ "$now" -le "$second" ] || differs="$type $name now runs $now replicas, not $second."`,
  moot: 'if has "$now" "$second"; then moot="$moot $first"; fi',
  only: `for word in $now; do
        case ",$first," in *",\${word%%/*},"*) case ",$second," in *",$word,"*) ;; *) differs="The sync would also prune $word." ;; esac ;; esac
      done`,
};

const ACTIONS: Record<Action['verb'], string> = {
  patch: 'kubectl patch --namespace="$namespace" --type=merge --patch="$rest" -- "$type" "$name"',
  scale: 'kubectl scale --namespace="$namespace" --replicas="$rest" -- "$type/$name"',
  delete: `set -- $rest
      uid=$(get '{.metadata.uid}')
      [ -n "$uid" ] && { [ "$uid" = "$1" ] || [ "$1" = ${ANY_UID} ]; } || return 0
      # The UID is a precondition, so the server refuses to delete a newer object of this name.
      printf '{"preconditions":{"uid":"%s"},"propagationPolicy":"%s"}' "$uid" "$2" | kubectl delete --raw "$3" --filename=- >/dev/null || true
      while now=$(get '{.metadata.uid}:{.metadata.deletionTimestamp}') || exit 1; [ "\${now%%:*}" = "$uid" ]; do
        [ "$now" != "$uid:" ] || exit 1
        sleep 1
      done
      echo "Deleted $type $name."`,
  create: `printf '%s' "$rest" | kubectl apply --server-side --force-conflicts --validate=false --filename=-`,
  await: `case $type in *.apps) kubectl rollout status --namespace="$namespace" -- "$type/$name"; return ;; esac
      while now=$(get '{.status.phase} {.status.conditions[?(@.status=="True")].type}') || exit 1; do
        case $now in *Complete* | Bound*) break ;; *Failed*) echo "$type $name has failed. See its log." >&2; exit 1 ;; esac
        sleep 1
      done`,
  disown: `last=$(get '{.metadata.annotations.kubectl\\.kubernetes\\.io/last-applied-configuration}')
      if [ -n "$last" ]; then
        last=$(printf '%s' "$last" | kubectl patch --local --filename=- --type=merge --patch="{\\"spec\\":{\\"$rest\\":null}}" --output=json)
        printf '%s' "$last" | kubectl apply set-last-applied --namespace="$namespace" --filename=-
      fi
      # A server-side apply leaves a field that has a second manager.
      now=$(get "{.apiVersion} {.kind} {.spec.$rest}")
      set -- $now
      case $3 in *[!0-9]*) value="\\"$3\\"" ;; *) value=$3 ;; esac
      printf '{"apiVersion":"%s","kind":"%s","metadata":{"name":"%s"},"spec":{"%s":%s}}' "$1" "$2" "$name" "$rest" "$value" |
        kubectl apply --namespace="$namespace" --server-side --field-manager=thaw --validate=false --filename=-`,
};

function cases<Verb extends string>(bodies: Record<Verb, string>, used: readonly { verb: Verb }[]): string {
  const verbs = [...new Set(used.map(({ verb }) => verb))].toSorted();
  return verbs.map((verb) => `    ${verb})\n      ${bodies[verb]} ;;\n`).join('');
}

/** Fixed text, with only the verbs that are used. Every name reaches it through `TASKS` and `GUARDS`. */
export function scriptFor(tasks: readonly Task[], guards: readonly Guard[]): string {
  return `${HEAD}check() {
  [ -n "$verb" ] || return 0
  set -- $rest
  first=$1 second=$2
  shift 2
  now=$(get "$*")
  case $verb in
${cases(GUARDS, guards)}  esac
}
act() {
  if [ "$verb" = when ]; then task=\${rest%% *}; fi
  has "$due" "$task" && ! has "$moot" "$task" || return 0
  acted=yes
  case $verb in
${cases(
  ACTIONS,
  tasks.flatMap(({ actions }) => actions),
)}  esac
}
still_deletes() {
  if [ "$verb" = when ]; then task=\${rest%% *}; fi
  if [ "$verb" = delete ] && has "$due" "$task" && ! has "$moot" "$task"; then
    [ -z "$differs" ] || refuse "$differs"
    [ "$(date -u +%Y%m%d)" -le "$EXPIRES" ] || refuse "This hook expired on $EXPIRES."
  fi
}
each find_due "$TASKS"
acted= differs=
if [ -n "$deletes" ] && [ -z "$resumed" ]; then
  each check "$GUARDS"
  each still_deletes "$TASKS"
fi
each act "$TASKS"
[ -n "$acted" ] || echo 'No object that was blocked still is. Nothing to do.'
`;
}
