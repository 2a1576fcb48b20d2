import { hash } from 'node:crypto';
import { describeRef } from '#lib/base/kube/object.ts';
import { ownerKey } from '#lib/owners/id.ts';
import type { Check } from '#lib/store/db/generated/client.ts';
import type { CheckResult, CheckReport as Report } from '../report.ts';

/** Data that a pull request would erase. Until it is accepted, only a comment with a higher id than `afterComment` counts. */
export type NamedLoss = { lossId: string } & ({ afterComment: number } | { acceptedBy: string });

declare global {
  namespace PrismaJson {
    type CheckReport = Report;
    type NamedLosses = NamedLoss[];
  }
}

/** Names one owner's object in a link, and stays the same from push to push. */
export function resultKey(result: CheckResult): string {
  const owner = result.owner && ownerKey(result.owner);
  return hash('sha256', JSON.stringify([owner, result.group, describeRef(result)])).slice(0, 16);
}

/** Thaw cannot open a pull request against a fork's branch, and one of its own would quote what is withheld. */
export function isFixable(
  check: Pick<Check, 'fromFork' | 'pullState'>,
  { verdict, withheld }: CheckResult,
): boolean {
  return verdict === 'immutable' && !withheld && check.pullState === 'open' && !check.fromFork;
}
