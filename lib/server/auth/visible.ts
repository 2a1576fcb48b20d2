import { Problem } from '#lib/base/errors/problem.ts';
import type { Check, Owner } from '#lib/store/db/generated/client.ts';
import type { OwnedIncident } from '#lib/store/incidents/rows.ts';
import type { ScopedDatabase } from '#lib/store/scope/database.ts';
import { narrowChecks } from '#lib/workflows/checks/server/visible.ts';
import type { LoadedPlan } from '#lib/workflows/plans/types.ts';

/** What lies outside the scope is answered exactly as what does not exist. */
export async function loadVisibleIncident(db: ScopedDatabase, id: string): Promise<OwnedIncident> {
  const incident = await db.incident.findFirst({ where: { id }, include: { owner: true } });
  if (!incident) throw new Problem('not-found', 'There is no such incident. Look for it in the inbox.');
  return incident;
}

export async function loadVisibleOwner(db: ScopedDatabase, id: string): Promise<Owner> {
  const owner = await db.owner.findFirst({ where: { id } });
  if (!owner) throw new Problem('not-found', 'There is no such owner. Choose one from the list of owners.');
  return owner;
}

export async function loadVisiblePlan(db: ScopedDatabase, id: string): Promise<LoadedPlan> {
  const plan = await db.plan.findFirst({
    where: { id },
    include: { incident: { include: { owner: true } } },
  });
  if (!plan) throw new Problem('not-found', 'There is no such plan. Make one from its incident.');
  return plan;
}

export async function loadVisibleCheck(db: ScopedDatabase, id: string): Promise<Check> {
  const [check] = await narrowChecks(db, await db.check.findMany({ where: { id } }));
  if (!check) {
    throw new Problem(
      'not-found',
      "There is no such check in your teams' scope. In a shared repository, one shows once it has reached an owner of yours.",
    );
  }
  return check;
}
