import {
  useInfiniteQuery,
  useQuery,
  useQueryClient,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import type { List } from '#lib/server/api/schemas/list.ts';
import { get, type Query } from './client.ts';

interface Options {
  /** False for answers that cost a render or a look at the cluster. */
  poll?: boolean;
  /** Shows the last answer until the one for a changed query arrives or fails. */
  keepPrevious?: boolean;
}

export type Listed<Item> = Omit<List<Item>, 'nextCursor'> & { totalIsCapped?: boolean };

export type ListResult<Item> = UseInfiniteQueryResult<Listed<Item>>;

export function useResource<Body>(path: string): UseQueryResult<Body> {
  return useQuery({ queryKey: [path], queryFn: ({ signal }) => get<Body>(path, {}, signal) });
}

/** The pages loaded so far, as one list. */
export function useList<Item>(
  path: string,
  query: Query = {},
  { poll = true, keepPrevious = false }: Options = {},
): ListResult<Item> {
  const client = useQueryClient();
  const queryKey = [path, query];
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam, signal }) => get<List<Item>>(path, { ...query, cursor: pageParam }, signal, poll),
    initialPageParam: '',
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }) => ({ total: 0, ...pages[0], items: pages.flatMap((page) => page.items) }),
    // Each poll after a failure would otherwise bring the old answer back while it runs.
    placeholderData: (previous) =>
      keepPrevious && !client.getQueryState(queryKey)?.errorUpdateCount ? previous : undefined,
    ...(!poll && { refetchInterval: false, refetchOnWindowFocus: false }),
  });
}
