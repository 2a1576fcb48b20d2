import type { KubeObject, ObjectRef } from '#lib/base/kube/object.ts';

/** One thing that a sync does with an object. For a prune, `object` is the live one. */
export interface SyncTask {
  verb: 'hook' | 'apply' | 'prune';
  object: KubeObject;
}

/** How to find the live objects that an owner takes for its own. */
export interface Inventory {
  objects: ObjectRef[];
  /** For a tool that lists none, but labels them. `has` tells them from others that bear the labels. */
  labelled?: { selector: string; has: (live: KubeObject) => boolean };
  /** When the last sync that succeeded ended. */
  syncedAt?: string;
}

/** How a tool orders and prunes. It says nothing of what is risky. */
export interface SyncRules {
  /** `applied` are the live objects that the render holds too. */
  inventory(applied: KubeObject[]): Inventory;
  /** Each task's stage. A stage runs once all lower ones have passed. Null for a hook that a sync does not run. */
  stages(tasks: SyncTask[]): (number | null)[];
  /** Whether the object is deleted once it leaves the render. */
  prunes(live: KubeObject): boolean;
  /** The annotations that keep a live object from being pruned. */
  pruneProtection?(live: KubeObject): Record<string, string>;
  /** Set where one refused object keeps all of its stage from being applied. */
  allOrNothing?: true;
  /** Set where a stage passes only once its objects are healthy. */
  awaitsHealth?: true;
  /** Set where a sync neither goes on nor fails until what it pruned is gone. */
  awaitsPruning?: true;
  /** Set where a chart can look a generated value up in the cluster, and so keep it. */
  looksUp?: true;
}

/** Each position's rank among the distinct ones, which compare number by number. */
export function ranks(positions: (number[] | null)[]): (number | null)[] {
  const distinct = new Map(positions.flatMap((position) => (position ? [[position.join(), position]] : [])));
  const sorted = [...distinct.values()].toSorted(
    (a, b) => a.map((part, at) => part - (b[at] ?? 0)).find(Boolean) ?? 0,
  );
  const rankOf = new Map(sorted.map((position, rank) => [position.join(), rank]));
  return positions.map((position) => (position && rankOf.get(position.join())) ?? null);
}
