import { describeRef, type KubeObject, refOf } from '#lib/base/kube/object.ts';
import { setAt } from '#lib/base/kube/path.ts';
import type { ApplyMode, Cluster, DryRun, Refusal } from '#lib/clients/cluster/types.ts';
import { awaitedBy } from './alongside.ts';
import { afterValidation, failedEarly, fromValidation, notJudged, whyNotJudged } from './refusal.ts';
import type { Answer } from './types.ts';

/** What the cluster says to an object that it does not have. */
export async function judgeCreate(
  cluster: Cluster,
  desired: KubeObject,
  mode: ApplyMode | undefined,
  alongside: readonly KubeObject[],
): Promise<Answer> {
  const fresh = setAt(desired, ['metadata', 'resourceVersion'], undefined);
  const create = await cluster.dryRunCreate(fresh, mode);
  if (create.accepted) return { verdict: 'accepted', validAsNew: true, result: create.object };
  const refusal = refusalOf(create);
  if (!refusal) return { verdict: 'accepted', validAsNew: true };
  const awaited = awaitedBy(refusal, alongside);
  if (!awaited) return notJudged(refusal) ?? invalid(refusal);
  if (awaited.kind !== 'Namespace') return awaiting(awaited);

  // Validation is the same in every namespace. Quotas and policies are not, so they do not count there.
  const standIn = cluster.namespace === awaited.metadata.name ? 'default' : cluster.namespace;
  const elsewhere = refusalOf(
    await cluster.dryRunCreate(setAt(fresh, ['metadata', 'namespace'], standIn), mode),
  );
  if (!elsewhere || afterValidation(elsewhere)) return { verdict: 'accepted', validAsNew: true };
  const isInvalid = !whyNotJudged(elsewhere) && (fromValidation(elsewhere) || failedEarly(elsewhere));
  return isInvalid ? invalid(elsewhere) : awaiting(awaited);
}

/** A new object has no field that could be in the way, though the server cannot validate it yet. */
export function awaiting(first: KubeObject): Answer {
  const message = `Not validated, since it needs ${describeRef({ ...refOf(first), namespace: null })}, which comes with it.`;
  return { verdict: 'accepted', message };
}

/** An object that has been created since it was looked for has passed validation all the same. */
function refusalOf(create: DryRun): Refusal | null {
  return create.accepted || create.refusal.reason === 'AlreadyExists' ? null : create.refusal;
}

function invalid({ message, code }: Refusal): Answer {
  return { verdict: 'invalid', message, code, validAsNew: false };
}
