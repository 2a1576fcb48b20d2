import { setTimeout } from 'node:timers/promises';
import { log } from '#lib/base/log/log.ts';

/** Ends early, and quietly, when `signal` fires. */
export async function pause(seconds: number, signal: AbortSignal): Promise<void> {
  await setTimeout(seconds * 1000, undefined, { signal }).catch(() => {});
}

/** Runs `task` now and then again after each pause, whether it failed or not, until `signal` fires. */
export async function every(
  seconds: number,
  signal: AbortSignal,
  task: () => Promise<unknown>,
): Promise<void> {
  while (!signal.aborted) {
    await task().catch((error: unknown) => log.warn({ error }, 'A periodic task failed and will run again'));
    await pause(seconds, signal);
  }
}
