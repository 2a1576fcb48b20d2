import { LRUCache } from 'lru-cache';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { Problem } from '#lib/base/errors/problem.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';

export const WINDOW_SECONDS = 60;

interface Limits {
  requests: RateLimiterMemory;
  /** For each address, the hashes of the wrong tokens that it has tried. */
  guesses: LRUCache<string, Set<string>>;
}

// Each web process counts for itself: a count in the database would cost what it is meant to save.
const limits = new WeakMap<Runtime, Limits>();

export function limitsOf(runtime: Runtime): Limits {
  const found = limits.get(runtime) ?? {
    requests: new RateLimiterMemory({
      points: runtime.settings.auth.requestsPerMinute,
      duration: WINDOW_SECONDS,
    }),
    guesses: new LRUCache<string, Set<string>>({ max: 10_000, ttl: WINDOW_SECONDS * 1000 }),
  };
  limits.set(runtime, found);
  return found;
}

export async function countRequest(runtime: Runtime, who: string): Promise<void> {
  await limitsOf(runtime)
    .requests.consume(who)
    .catch(() => {
      throw new Problem(
        'rate-limited',
        `That is more than ${runtime.settings.auth.requestsPerMinute} requests in a minute. Slow down, or raise auth.requestsPerMinute.`,
      );
    });
}
