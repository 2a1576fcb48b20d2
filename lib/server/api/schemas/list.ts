import { z } from 'zod';

export const pageQuerySchema = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  cursor: z.string().min(1).max(1000).optional(),
});

export interface List<Item> {
  items: Item[];
  total: number;
  nextCursor: string | null;
}

export function listSchema<Item>(item: z.ZodType<Item>): z.ZodType<List<Item>> {
  return z.object({ items: z.array(item), total: z.int(), nextCursor: z.string().nullable() });
}
