import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { numberAt } from '#lib/base/kube/read.ts';
import { deletesClaims } from '../hazards/replicas.ts';
import type { Task } from './guarded.ts';

const NO_MORE_REPLICAS = `running=$(kubectl get --namespace="$NAMESPACE" --output='jsonpath={.spec.replicas}' -- "$RESOURCE" "$NAME")
if [ "$running" -gt "$MOST_REPLICAS" ]; then
  echo "$NAME now runs $running replicas. Coming back with $MOST_REPLICAS would destroy claims. Make a new plan." >&2
  exit 1
fi
`;

/** Stops a hook if the StatefulSet was scaled up while the pull request waited. */
export function replicaGuard({ live, desired }: Diagnosis): Pick<Task, 'script' | 'env'> {
  if (!deletesClaims(desired, 'whenScaled')) return { script: '' };
  const counts = [live, desired].map((set) => numberAt(set, 'spec', 'replicas') ?? 1);
  return { script: NO_MORE_REPLICAS, env: { MOST_REPLICAS: String(Math.max(...counts)) } };
}
