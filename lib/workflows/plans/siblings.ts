import { Problem } from '#lib/base/errors/problem.ts';
import { type Act, act, THAW } from '#lib/store/audit/act.ts';
import type { Transaction } from '#lib/store/db/client.ts';
import type { IncidentStatus, Plan, Prisma } from '#lib/store/db/generated/client.ts';
import { type OwnedIncident, UNRESOLVED } from '#lib/store/incidents/rows.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { alsoFixes } from './shared-fix.ts';
import type { LoadedPlan } from './types.ts';

/** Other clusters sync in their own time. */
const PATIENCE_MS = 30 * 60_000;
const UNDER_WAY: Prisma.PlanWhereInput = {
  OR: [{ status: 'open' }, { steps: { path: ['0', 'state'], equals: 'opening' } }],
};
const WAITING: IncidentStatus[] = ['open', 'acknowledged'];

/** The pull request that a plan's followers wait for: its latest that fixes. */
export function sharedPullRequest({ steps }: Pick<Plan, 'steps'>): { number: number; url: string } | null {
  const pulls = steps
    .filter(({ spec }) => spec.purpose === 'fix')
    .flatMap(({ targets }) => targets.flatMap(({ pullRequest }) => pullRequest ?? []));
  const last = pulls.at(-1);
  return last ? { number: last.number, url: last.url } : null;
}

/** A sibling's plan that is being opened, or is open, and fixes this incident too. */
export async function planThatFixes(db: Transaction, incident: OwnedIncident): Promise<LoadedPlan | null> {
  const siblings = await siblingsOf(db, incident.id);
  if (!siblings) return null;
  const plans = await db.plan.findMany({
    where: {
      incident: siblings,
      OR: [UNDER_WAY, { followers: { some: { id: incident.id } } }],
    },
    orderBy: { createdAt: 'asc' },
    include: { incident: { include: { owner: true } } },
  });
  // A failure that is new since the merge is not one that the merge has yet to fix.
  const isTimely = (plan: Plan): boolean =>
    statusOfFollowers(plan) === 'fixing' || plan.id === incident.followedPlanId;
  return plans.find((plan) => isTimely(plan) && alsoFixes(plan, incident)) ?? null;
}

/** Call it inside an act: that is what lets only one of two siblings through. */
export async function refuseSecondFix({ db }: Act, incident: OwnedIncident): Promise<void> {
  const plan = await planThatFixes(db, incident);
  if (!plan) return;
  const pull = sharedPullRequest(plan);
  throw new Problem(
    'conflict',
    `${pull ? `Pull request ${pull.number} (${pull.url})` : 'A pull request that is being opened'} fixes this incident together with another. Follow that one, or close it first.`,
  );
}

/** Brings the incidents that a plan fixes too in line with it. */
export async function alignFollowers(current: Act, plan: LoadedPlan): Promise<void> {
  if (plan.status !== 'open' && plan.status !== 'abandoned') return;
  const { db } = current;
  const status = statusOfFollowers(plan);
  const following = { followedPlanId: plan.id };
  if (!status) {
    const text = 'The plan that was to fix this too did not. It needs a plan of its own.';
    return release(current, following, 'incident.released', text);
  }
  await db.incident.updateMany({ where: { ...following, status: { in: UNRESOLVED } }, data: { status } });

  const siblings = status === 'fixing' && (await siblingsOf(db, plan.incidentId));
  if (!siblings) return;
  const waiting = await db.incident.findMany({
    where: { ...siblings, status: { in: WAITING }, plans: { none: UNDER_WAY } },
    include: { owner: true },
  });
  const joining = waiting.filter((sibling) => alsoFixes(plan, sibling));
  await db.incident.updateMany({
    where: { id: { in: joining.map(({ id }) => id) } },
    data: { ...following, status },
  });
  const pull = sharedPullRequest(plan);
  for (const incident of joining) {
    const text = `Pull request ${pull?.number} fixes this too: the failure has the same origin.`;
    current.record({ action: 'incident.following', incident, text, url: pull?.url, details: following });
  }
}

/** Gives followers that a finished plan has not fixed back to the inbox. */
export async function releaseOverdueFollowers(runtime: Runtime): Promise<void> {
  const where: Prisma.IncidentWhereInput = {
    status: 'verifying',
    followedPlan: { status: 'done', progressedAt: { lt: new Date(Date.now() - PATIENCE_MS) } },
  };
  if ((await runtime.db.incident.count({ where })) === 0) return;
  const text = 'The shared pull request is merged, but this sync still fails. It needs a plan of its own.';
  await act(runtime, THAW, (current) => release(current, where, 'plan.verification-failed', text));
}

/** Null when the plan no longer promises a fix. */
function statusOfFollowers({ status, steps }: Plan): IncidentStatus | null {
  const fixes = steps.filter(({ spec }) => spec.purpose === 'fix');
  if (fixes.some(({ hasFailed, state }) => hasFailed && state !== 'done') || status === 'abandoned')
    return null;
  return fixes.every(({ state }) => state === 'merged' || state === 'done') ? 'verifying' : 'fixing';
}

async function release(
  current: Act,
  which: Prisma.IncidentWhereInput,
  action: string,
  text: string,
): Promise<void> {
  const where = { AND: [which, { status: { in: UNRESOLVED } }] };
  const followers = await current.db.incident.findMany({ where, include: { owner: true } });
  await current.db.incident.updateMany({ where, data: { status: 'open', followedPlanId: null } });
  for (const incident of followers) current.record({ action, incident, text });
}

/** Matches the incidents with the same root cause, itself included. */
export async function siblingsOf(db: Transaction, id: string): Promise<Prisma.IncidentWhereInput | null> {
  const entry = await db.inboxEntry.findUnique({ where: { id }, select: { rootCause: true } });
  return entry?.rootCause ? { entry: { rootCause: entry.rootCause } } : null;
}
