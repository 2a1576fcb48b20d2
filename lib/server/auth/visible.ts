import { Problem } from '#lib/base/errors/problem.ts';
import type { Transaction } from '#lib/store/db/client.ts';
import type { Owner } from '#lib/store/db/generated/client.ts';
import type { OwnedIncident } from '#lib/store/incidents/rows.ts';
import { incidentsIn, ownersIn } from '#lib/store/scope/queries.ts';
import type { Principal } from '#lib/workflows/access/principal.ts';
import type { LoadedPlan } from '#lib/workflows/plans/types.ts';

type Seer = Pick<Principal, 'scope'>;

/** What lies outside the scope is answered exactly as what does not exist. */
export async function loadVisibleIncident(
  db: Transaction,
  { scope }: Seer,
  id: string,
): Promise<OwnedIncident> {
  const incident = await db.incident.findFirst({
    where: { id, AND: incidentsIn(scope) },
    include: { owner: true },
  });
  if (!incident) throw new Problem('not-found', 'There is no such incident. Look for it in the inbox.');
  return incident;
}

export async function loadVisibleOwner(db: Transaction, { scope }: Seer, id: string): Promise<Owner> {
  const owner = await db.owner.findFirst({ where: { id, AND: ownersIn(scope) } });
  if (!owner) throw new Problem('not-found', 'There is no such owner. Choose one from the list of owners.');
  return owner;
}

export async function loadVisiblePlan(db: Transaction, { scope }: Seer, id: string): Promise<LoadedPlan> {
  const plan = await db.plan.findFirst({
    where: { id, incident: incidentsIn(scope) },
    include: { incident: { include: { owner: true } } },
  });
  if (!plan) throw new Problem('not-found', 'There is no such plan. Make one from its incident.');
  return plan;
}
