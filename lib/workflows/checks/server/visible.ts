import { Problem } from '#lib/base/errors/problem.ts';
import { ownerKey } from '#lib/owners/id.ts';
import type { OwnerId } from '#lib/owners/types.ts';
import type { Transaction } from '#lib/store/db/client.ts';
import type { Check, Prisma } from '#lib/store/db/generated/client.ts';
import { ownersIn } from '#lib/store/scope/queries.ts';
import type { Scope } from '#lib/store/scope/scope.ts';

export interface CheckView {
  where: Prisma.CheckWhereInput;
  /** One pull request can reach several teams' owners, and each team sees only its own results. */
  narrow(check: Check): Check;
}

export async function checksIn(db: Transaction, scope: Scope): Promise<CheckView> {
  if (scope === 'all') return { where: {}, narrow: (check) => check };
  const owners = await db.owner.findMany({
    where: ownersIn(scope),
    select: { id: true, repositories: true },
  });
  const ids = new Set(owners.map(({ id }) => id));
  const repositories = [...new Set(owners.flatMap((owner) => owner.repositories))];
  const isSeen = ({ owner }: { owner?: OwnerId }): boolean => !owner || ids.has(ownerKey(owner));
  return {
    where: {
      OR: [
        { ownerIds: { hasSome: [...ids] } },
        { ownerIds: { isEmpty: true }, repositories: { hasSome: repositories } },
      ],
    },
    narrow: (check) => ({
      ...check,
      report: { results: check.report.results.filter(isSeen), errors: check.report.errors.filter(isSeen) },
    }),
  };
}

export async function loadVisibleCheck(db: Transaction, scope: Scope, id: string): Promise<Check> {
  const view = await checksIn(db, scope);
  const check = await db.check.findFirst({ where: { id, AND: view.where } });
  if (!check) throw new Problem('not-found', 'There is no such check. Look for it on the checks page.');
  return view.narrow(check);
}
