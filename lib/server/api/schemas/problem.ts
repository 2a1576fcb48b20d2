import { z } from 'zod';

/** RFC 9457. `detail` names the cause and the next step. */
export const problemSchema = z
  .object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() })
  .meta({ id: 'Problem' });

export type ProblemBody = z.infer<typeof problemSchema>;
