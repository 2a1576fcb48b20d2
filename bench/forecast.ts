// npm run bench -- forecast [--seed N] [--count N] [--concurrency N] [--only SEED,SEED] [--interleave].
// docs/accuracy.md has the method.
import { parseArgs } from 'node:util';
import { z } from 'zod';
import attachLab from '#e2e/lab/global-setup.ts';
import { OWN_APPS_ONLY, startThaw } from '#e2e/thaw/index.ts';
import { throughRestarts } from './forecast/interleaving.ts';
import { type Journey, runJourney } from './forecast/journey.ts';
import { describeJourney, summarise } from './forecast/report.ts';

const whole = z.coerce.number<string>().int().positive();
const flagsSchema = z.object({
  seed: whole.default(1),
  count: whole.default(100),
  concurrency: whole.default(4),
  only: z
    .string()
    .transform((text) => text.split(','))
    .pipe(z.array(whole))
    .optional(),
});
const options = Object.fromEntries(
  Object.keys(flagsSchema.shape).map((name) => [name, { type: 'string' } as const]),
);
const { values } = parseArgs({
  options: { ...options, interleave: { type: 'boolean' } },
  allowPositionals: true,
});
const { seed, count, concurrency, only } = flagsSchema.parse(values);

await using stack = new AsyncDisposableStack();
stack.defer(await attachLab());
const thaw = stack.adopt(await startThaw({ settings: OWN_APPS_ONLY }), (one) => one.stop());

// A change that does not finish is made up for by the next seed, up to twice the count.
const seeds = only ? [...only] : Array.from({ length: 2 * count }, (_, index) => seed + index);
const wanted = only?.length ?? count;
const journeys: Journey[] = [];
let finishedOrRunning = 0;
let isInterrupted = false;
process.on('SIGINT', () => (isInterrupted = true));

async function work(): Promise<void> {
  while (finishedOrRunning < wanted && !isInterrupted) {
    const next = seeds.shift();
    if (next === undefined) return;
    finishedOrRunning += 1;
    const journey = await runJourney(throughRestarts(thaw), next, { interleaved: values.interleave });
    if (journey.outcome !== 'finished') finishedOrRunning -= 1;
    journeys.push(journey);
    console.log(describeJourney(journey));
  }
}
await Promise.all(Array.from({ length: concurrency }, work));

const { text, passed } = summarise(journeys, wanted);
console.log(`\n${text}`);
process.exitCode = passed ? 0 : 1;
