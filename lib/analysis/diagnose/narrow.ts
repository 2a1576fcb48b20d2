import type { Path } from '#lib/base/kube/path.ts';

export type Outcome = 'accepted' | 'immutable' | 'invalid';

export interface Narrowed<Item> {
  /** The changes that are refused as immutable; none where it takes all of `refused` together. */
  culprits: Item[];
  /** What must be put back for the rest to be accepted: the culprits, and what is not valid without them. */
  refused: Item[];
  /** False when the trials ran out, so that harmless changes may be among the culprits. */
  exact: boolean;
}

export const MAX_TRIALS = 400;
/** How many combinations of refused changes are tried, in search of those that are valid only together. */
export const MAX_COMBINATIONS = 24;

/**
 * Finds which of `changes`, refused together as `whole`, are to blame. `attempt` tries some of them with the others
 * put back; trying none must be accepted. It takes of the order of k log n trials for k refused among n changes.
 */
export async function narrow<Item extends { path: Path }>(
  changes: readonly Item[],
  whole: Outcome,
  attempt: (kept: ReadonlySet<Item>) => Promise<Outcome>,
): Promise<Narrowed<Item>> {
  const kept = new Set<Item>();
  const refused = new Map<Item, { outcome: Outcome; beside: number }>();
  let trials = 0;
  let exact = true;

  async function tryToKeep(group: readonly Item[]): Promise<Outcome> {
    trials += 1;
    const outcome = await attempt(new Set([...kept, ...group]));
    if (outcome !== 'accepted') return outcome;
    for (const change of group) {
      kept.add(change);
      refused.delete(change);
    }
    return outcome;
  }

  /** `known` is the outcome of this very trial, where it has been made already. */
  async function bisect(group: readonly Item[], known?: Outcome): Promise<Outcome> {
    exact &&= trials < MAX_TRIALS;
    const outcome = known ?? (exact ? await tryToKeep(group) : 'immutable');
    if (outcome === 'accepted') return outcome;
    if (group.length === 1 || !exact) {
      for (const change of group) refused.set(change, { outcome, beside: kept.size });
    } else {
      const [first, second] = halve(group);
      await bisect(second, (await bisect(first)) === 'accepted' ? outcome : undefined);
    }
    return outcome;
  }

  const withOutcome = (wanted: Outcome): Item[] =>
    changes.filter((change) => refused.get(change)?.outcome === wanted);

  /** A change may have been refused only for want of one that was kept later. */
  async function retry(): Promise<void> {
    for (const [change, { beside }] of refused) {
      if (beside < kept.size && trials < MAX_TRIALS) await bisect([change]);
    }
  }

  await bisect(changes, whole);
  await retry();

  let left = MAX_COMBINATIONS;
  const together = new Set<Item>();
  for (const combination of combinations(withOutcome('invalid'), withOutcome('immutable'))) {
    if (!combination.every((change) => refused.has(change) && !together.has(change))) continue;
    if (combination.length === refused.size || !exact) continue;
    if (left-- === 0) break;
    const invalidAlone = combination.every((change) => refused.get(change)?.outcome === 'invalid');
    if ((await tryToKeep(combination)) === 'immutable' && invalidAlone) {
      for (const change of combination) together.add(change);
    }
  }
  await retry();

  const all = changes.filter((change) => refused.has(change));
  const culprits = all.filter(
    (change) => together.has(change) || refused.get(change)?.outcome === 'immutable',
  );
  return { culprits, refused: all, exact };
}

function sharedDepth(a: Path, b: Path): number {
  const depth = a.findIndex((segment, index) => segment !== b[index]);
  return depth < 0 ? a.length : depth;
}

/** Cuts near the middle, where neighbours are least related, so that what belongs together tends to stay so. */
function halve<Item extends { path: Path }>(group: readonly Item[]): [Item[], Item[]] {
  const { length } = group;
  const cost = (cut: number): number =>
    sharedDepth(group[cut - 1]?.path ?? [], group[cut]?.path ?? []) + Math.abs(cut / length - 0.5);
  let best = length >> 1;
  for (let cut = Math.ceil(length / 3); cut <= (length * 2) / 3; cut += 1) {
    if (cost(cut) < cost(best)) best = cut;
  }
  return [group.slice(0, best), group.slice(best)];
}

/** Sets of changes that may be valid only together, the likeliest first. One of each is invalid alone. */
function* combinations<Item extends { path: Path }>(invalid: Item[], immutable: Item[]): Generator<Item[]> {
  const siblings = Map.groupBy(invalid, ({ path }) => JSON.stringify(path.slice(0, -1)));
  const few = invalid.slice(0, MAX_COMBINATIONS);
  const pairs = few
    .flatMap((a, index) => [...few.slice(index + 1), ...immutable].map((b): [Item, Item] => [a, b]))
    .toSorted(([a, b], [c, d]) => sharedDepth(c.path, d.path) - sharedDepth(a.path, b.path));
  const larger = [...siblings.values(), invalid].filter(({ length }) => length > 2);
  yield* pairs.slice(0, MAX_COMBINATIONS / 2);
  yield* larger;
  yield* pairs.slice(MAX_COMBINATIONS / 2);
}
