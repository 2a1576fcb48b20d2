import { setTimeout } from 'node:timers/promises';

/** A list that takes longer than this for a page is waiting for its cluster, not for this process. */
const PAGE_GAP_MS = 1500;
const LONGEST_WAIT_MS = 60_000;

const lists = new Set<{ lastPageAt: number }>();

/** Passes a list's pages on, and holds `afterListing` back meanwhile. */
export async function* withPrecedence<Page>(pages: AsyncIterable<Page>): AsyncIterable<Page> {
  const list = { lastPageAt: 0 };
  lists.add(list);
  try {
    for await (const page of pages) {
      list.lastPageAt = Date.now();
      yield page;
    }
  } finally {
    lists.delete(list);
  }
}

/** Holds other work back while pages of a list are coming in: a complete inbox matters more than a diagnosis. */
export async function afterListing(): Promise<void> {
  const deadline = Date.now() + LONGEST_WAIT_MS;
  const isListing = (): boolean =>
    lists.values().some(({ lastPageAt }) => Date.now() < lastPageAt + PAGE_GAP_MS);
  while (Date.now() < deadline && isListing()) await setTimeout(100);
}
