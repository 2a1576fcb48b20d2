import { z } from 'zod';
import { Problem } from '#lib/base/errors/problem.ts';
import type { List } from './schemas/list.ts';
import { textSchema, timeSchema } from './schemas/values.ts';

/** The key of a list that is sorted by time, then by id. */
export const ageCursorSchema = z.tuple([timeSchema, textSchema(100)]);

export interface PageQuery {
  limit: number;
  cursor?: string | undefined;
}

/** The sort key of the last item seen. Unlike an offset, it holds while rows come and go. */
export function readCursor<Key>(schema: z.ZodType<Key>, cursor: string | undefined): Key | null {
  if (cursor === undefined) return null;
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw new Problem(
      'invalid',
      "That cursor is not one of this list. Pass the last answer's nextCursor as it came.",
    );
  }
}

/** `rows` holds one more than `limit` when there is a next page. */
export function pageOf<Row, Item>(
  { rows, total, limit }: { rows: Row[]; total: number; limit: number },
  keyOf: (row: Row) => unknown,
  present: (row: Row) => Item,
): List<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).map(present),
    total,
    nextCursor: last === undefined ? null : Buffer.from(JSON.stringify(keyOf(last))).toString('base64url'),
  };
}

/** Pages a short list that is already in memory. */
export function sliceOf<Item>(all: Item[], { limit, cursor }: PageQuery): List<Item> {
  const start = readCursor(z.int().min(0), cursor) ?? 0;
  const rows = all.slice(start, start + limit + 1);
  return pageOf(
    { rows, total: all.length, limit },
    () => start + limit,
    (item) => item,
  );
}
