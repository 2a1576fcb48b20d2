import { z } from 'zod';

export const timeSchema = z.iso.datetime();

/** Postgres cannot store a NUL in text. */
export function textSchema(maxLength: number): z.ZodString {
  return z
    .string()
    .max(maxLength)
    .refine((text) => !text.includes('\0'), 'Remove the NUL character');
}

export const objectRefSchema = z.object({
  group: textSchema(253),
  kind: textSchema(253).min(1),
  namespace: textSchema(253).nullable(),
  name: textSchema(253).min(1),
});
