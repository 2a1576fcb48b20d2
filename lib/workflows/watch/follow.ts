import { Readable } from 'node:stream';
import type { KubeObject, ObjectType } from '#lib/base/kube/object.ts';
import { pause } from '#lib/base/scheduling/every.ts';
import type { Cluster, ListOptions, WatchEvent } from '#lib/clients/cluster/types.ts';

const LONGEST_PAUSE_SECONDS = 8;
const LARGEST_BATCH = 250;

export interface Follower {
  knowsNothing(): Promise<boolean>;
  /** Gets a whole list, page by page. What it knew and does not find there is gone. */
  list(pages: AsyncIterable<KubeObject[]>): Promise<void>;
  /** In order, so one object may come more than once. */
  changed(objects: KubeObject[]): Promise<void>;
  deleted(object: KubeObject): Promise<void>;
  /** The watch is up: after a list, or again after a failure. */
  connected(): Promise<void>;
  failed(error: unknown): Promise<void>;
}

/**
 * Lists a kind and then watches it until `signal` fires. After a failure it lists again, since a restored
 * or replaced API server may take an old resource version without saying that it has expired.
 */
export async function follow(
  cluster: Cluster,
  type: ObjectType,
  options: ListOptions,
  follower: Follower,
  signal: AbortSignal,
): Promise<void> {
  let resourceVersion: string | null = null;
  let failures = 0;

  async function* pages(): AsyncIterable<KubeObject[]> {
    // An old state could undo what is known. Where nothing is, the watch only has more to catch up on.
    const mayLag = failures === 0 && (await follower.knowsNothing());
    for await (const page of cluster.pages(type, { ...options, mayLag })) {
      signal.throwIfAborted();
      resourceVersion = page.resourceVersion;
      yield page.items;
    }
  }

  while (!signal.aborted) {
    const over = new AbortController();
    try {
      if (resourceVersion === null) {
        await follower.list(pages());
        await follower.connected();
      }
      const events = cluster.watch(type, {
        ...options,
        resourceVersion: resourceVersion ?? '',
        signal: AbortSignal.any([signal, over.signal]),
      });
      for await (const batch of inBatches(events)) {
        signal.throwIfAborted();
        const changed: KubeObject[] = [];
        for (const event of batch) {
          resourceVersion = event.type === 'expired' ? null : event.resourceVersion;
          if (event.type === 'changed') changed.push(event.object);
          if (event.type !== 'deleted') continue;
          await follower.changed(changed.splice(0));
          await follower.deleted(event.object);
        }
        await follower.changed(changed);
        failures = 0;
      }
      await pause(0.2, signal);
    } catch (error) {
      if (signal.aborted) return;
      over.abort();
      resourceVersion = null;
      await follower.failed(error);
      await pause(Math.min(0.5 * 2 ** failures++, LONGEST_PAUSE_SECONDS), signal);
    }
  }
}

/** A batch is what came while the last one was handled: one commit can fail a thousand owners at once. */
async function* inBatches(events: AsyncIterable<WatchEvent>): AsyncIterable<WatchEvent[]> {
  const ahead = Readable.from(events, { highWaterMark: LARGEST_BATCH });
  for await (const first of ahead as AsyncIterable<WatchEvent>) {
    yield [first, ...Array.from({ length: ahead.readableLength }, () => ahead.read() as WatchEvent)];
  }
}
