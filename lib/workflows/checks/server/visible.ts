import { ownerKey } from '#lib/owners/id.ts';
import type { OwnerId } from '#lib/owners/types.ts';
import type { Check } from '#lib/store/db/generated/client.ts';
import type { ScopedDatabase } from '#lib/store/scope/database.ts';
import type { CheckReport } from '../report.ts';

/** One pull request can reach several teams' owners, and each team sees only its own results. */
export async function narrowChecks(db: ScopedDatabase, checks: Check[]): Promise<Check[]> {
  if (db.$scope === 'all') return checks;
  const seen = await db.owner.findMany({ select: { id: true } });
  return checks.map((check) => ({ ...check, report: reportFor(check.report, seen) }));
}

export function reportFor({ results, errors }: CheckReport, owners: { id: string }[]): CheckReport {
  const ids = new Set(owners.map(({ id }) => id));
  const isTheirs = ({ owner }: { owner?: OwnerId }): boolean => !owner || ids.has(ownerKey(owner));
  return { results: results.filter(isTheirs), errors: errors.filter(isTheirs) };
}
