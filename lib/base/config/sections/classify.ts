import { z } from 'zod';

/** A literal phrase, never a pattern, so that no setting can make matching slow. */
const wordingSchema = z.strictObject({
  phrase: z.string().trim().min(4).max(200),
  webhook: z.string().min(1).optional(),
  field: z.string().min(1).optional(),
  cause: z
    .string()
    .regex(/^[a-z][a-z\d-]*$/, 'Use lower-case letters, digits and dashes, as in policy-denial.')
    .optional(),
  hint: z.string().min(1).optional(),
});

export const classifySchema = z.strictObject({ wordings: z.array(wordingSchema).default([]) }).prefault({});

export type OperatorWording = z.infer<typeof wordingSchema>;
