import { setImmediate, setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';

const LONGEST_WAIT_MS = 250;

const running = new Set<Promise<unknown>>();
const oneAtATime = pLimit(1);

/** Marks work that is a chain of short queries, each of which would queue behind whatever else this process does. */
export function urgent<Result>(work: Promise<Result>): Promise<Result> {
  running.add(work);
  return work.finally(() => running.delete(work));
}

/**
 * To await before whatever occupies the process: starting a program, asking a cluster, reading the answer, a render
 * or an edit. One goes in each turn of the event loop, after urgent work.
 */
export function giveWay(): Promise<void> {
  const deadline = Date.now() + LONGEST_WAIT_MS;
  return oneAtATime(async () => {
    await setImmediate();
    while (running.size > 0 && Date.now() < deadline) {
      await Promise.race([
        Promise.allSettled(running),
        setTimeout(deadline - Date.now(), null, { ref: false }),
      ]);
    }
  });
}
