import { z } from 'zod';
import { isJsonObject } from '#lib/base/kube/json.ts';

// What is missing or malformed reads as empty: one odd value must not hide the rest of an owner, or stop a watch.

export const text = z.string().catch('');
export const count = z.number().catch(0);
export const flag = z.boolean().catch(false);
export const texts = z.record(z.string(), z.string()).catch({});

export function list<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.array(item).catch([]);
}

export function part<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value) => (isJsonObject(value) ? value : {}), z.object(shape));
}
