import { LRUCache } from 'lru-cache';
import { redact } from '#lib/base/redact/redact.ts';
import type { Database } from '#lib/store/db/client.ts';

const MOST_BYTES = 4_000_000;

interface Answer {
  snapshot: string;
  body: Uint8Array<ArrayBuffer>;
}

const memories = new WeakMap<Database, LRUCache<string, Answer>>();

/**
 * Answers from memory until anything is committed to the database, since every open page asks again and again.
 * `key` holds all else that the answer depends on, the reader above all.
 */
export async function remembered(
  { db }: { db: Database },
  key: unknown,
  read: () => Promise<object>,
): Promise<Response> {
  const memory =
    memories.get(db) ?? new LRUCache<string, Answer>({ maxSize: MOST_BYTES, sizeCalculation: sizeOf });
  memories.set(db, memory);
  // Taken first, so that a commit during the read makes the answer count as old.
  const [{ snapshot }] = await db.$queryRaw<
    [{ snapshot: string }]
  >`SELECT pg_current_snapshot()::text AS snapshot`;
  const id = JSON.stringify(key);
  let answer = memory.get(id);
  if (answer?.snapshot !== snapshot) {
    answer = { snapshot, body: new TextEncoder().encode(JSON.stringify(redact(await read()))) };
    memory.set(id, answer);
  }
  return new Response(answer.body, { headers: { 'content-type': 'application/json' } });
}

function sizeOf({ body }: Answer, id: string): number {
  return body.length + id.length;
}
