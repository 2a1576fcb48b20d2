import type { V1Pod } from '@kubernetes/client-node';
import { expect } from 'vitest';
import type { PlanBody } from '#lib/server/api/schemas/plan.ts';
import { useLab, type Files } from '../lab/index.ts';
import type { Thaw } from '../thaw/index.ts';
import type { Stage } from './stage.ts';

const KINDS = ['Deployment', 'StatefulSet', 'Service', 'ConfigMap', 'PersistentVolumeClaim'];

/** Pushes a change that cannot sync, and gives the id of its diagnosed incident. */
export async function breakWith(thaw: Thaw, { repo, app }: Stage, files: Files): Promise<string> {
  await repo.commit(files);
  await app.refresh();
  return (await thaw.incident(app.name)).id;
}

export async function readyPods({ namespace }: Stage): Promise<string[]> {
  const pods = await useLab().kube.list<V1Pod>('Pod', namespace, 'app');
  return pods
    .filter(({ metadata, status }) => !metadata?.deletionTimestamp && status?.containerStatuses?.[0]?.ready)
    .map(({ metadata }) => metadata?.uid ?? '')
    .toSorted();
}

/** The UID of each object, by `Kind/name`. */
export async function identities({ namespace }: Stage): Promise<Record<string, string | undefined>> {
  const lists = await Promise.all(KINDS.map((kind) => useLab().kube.list(kind, namespace)));
  return Object.fromEntries(
    lists.flat().map(({ kind, metadata }) => [`${kind}/${metadata.name}`, metadata.uid]),
  );
}

interface Journey {
  incident: string;
  remedy: string;
  /** Each pull request's purpose. */
  steps: ('fix' | 'clean-up')[];
  beforeMerge?: (step: number) => Promise<void>;
}

/**
 * Takes a remedy from plan to done. After the fix, and again after the clean-up, an unrelated commit must
 * sync and recreate nothing.
 */
export async function carryThrough(
  thaw: Thaw,
  stage: Stage,
  { incident, remedy, steps, beforeMerge }: Journey,
): Promise<PlanBody> {
  const plan = await thaw.plan(incident, remedy);
  const doubts = plan.steps.flatMap(({ proof }) =>
    proof.checks.filter(({ outcome }) => outcome !== 'passed'),
  );
  expect({ status: plan.status, problem: plan.problem, doubts }).toEqual({
    status: 'proven',
    problem: null,
    doubts: [],
  });
  expect(plan.steps.map(({ purpose }) => purpose)).toEqual(steps);
  await thaw.post(`/plans/${plan.id}/open`);

  let settled: object | undefined;
  for (const [index, purpose] of steps.entries()) {
    const number = await thaw.pullRequest(plan.id, index);
    await beforeMerge?.(index);
    await stage.refresh(await stage.repo.merge(number));
    await thaw.untilPlan(plan.id, (current) => current.steps[index]?.state === 'done');
    if (steps[index + 1] === purpose) continue;

    await thaw.incident(stage.app.name, ({ id, status }) => id === incident && status === 'resolved');
    const snapshot = async (): Promise<object> => ({
      ...(await identities(stage)),
      pods: await readyPods(stage),
    });
    settled ??= await snapshot();
    await stage.pushUnrelated();
    expect(await snapshot()).toEqual(settled);
  }
  const leftovers = await Promise.all(
    ['ServiceAccount', 'Role', 'Job'].map((kind) => useLab().kube.list(kind, stage.namespace)),
  );
  expect(leftovers.flat().map(({ metadata }) => metadata.name)).toEqual(['default']);
  return thaw.untilPlan(plan.id, ({ status }) => status === 'done');
}
