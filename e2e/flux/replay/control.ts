import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { numberAt, textAt } from '#lib/base/kube/read.ts';
import type { Kube } from '../../lab/index.ts';

export const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';

/** What the stand-ins for Flux's controllers share. */
export interface Replay {
  kube: Kube;
  dir: string;
  signal: AbortSignal;
}

export interface Reconciler {
  kind: string;
  /** What starts a reconcile besides a new spec, a request and the interval, such as the source's revision. */
  trigger?: (object: KubeObject) => Promise<unknown>;
  /** May give the seconds after which to run again, in place of the interval. */
  reconcile: (object: KubeObject) => Promise<number | undefined>;
}

export function seconds(duration = ''): number {
  const units: Record<string, number> = { h: 3600, m: 60, s: 1 };
  return [...duration.matchAll(/(\d+)([hms])/g)].reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (units[unit] ?? 0),
    0,
  );
}

/** Reconciles every object of a kind when Flux would, until the signal fires. */
export async function control(
  { kube, signal }: Replay,
  { kind, trigger, reconcile }: Reconciler,
): Promise<void> {
  const last = new Map<string | undefined, { cause: string; dueAt: number }>();
  const running = new Map<string | undefined, Promise<void>>();

  async function visit(object: KubeObject): Promise<void> {
    const { uid, annotations } = object.metadata;
    const generation = numberAt(object, 'metadata', 'generation');
    const cause = JSON.stringify([generation, annotations?.[REQUESTED_AT], await trigger?.(object)]);
    const before = last.get(uid);
    if (before?.cause === cause && Date.now() < before.dueAt) return;
    const wait = (await reconcile(object)) ?? seconds(textAt(object, 'spec', 'interval'));
    last.set(uid, { cause, dueAt: Date.now() + wait * 1000 });
  }

  while (!signal.aborted) {
    for (const object of await kube.list(kind, null).catch(() => [])) {
      const { uid } = object.metadata;
      if (running.has(uid)) continue;
      // After a failure, such as an object that was deleted meanwhile, the next round tries again.
      const visiting = visit(object).catch(() => {});
      running.set(
        uid,
        visiting.finally(() => running.delete(uid)),
      );
    }
    await sleep(700);
  }
  await Promise.all(running.values());
}
