import { hash } from 'node:crypto';
import { describeRef } from '#lib/base/kube/object.ts';
import { ownerKey } from '#lib/owners/id.ts';
import type { Check } from '#lib/store/db/generated/client.ts';
import type { CheckResult, CheckReport as Report } from '../report.ts';

declare global {
  namespace PrismaJson {
    type CheckReport = Report;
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
