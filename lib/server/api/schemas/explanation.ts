import { z } from 'zod';

export const explainRequestSchema = z.object({ text: z.string().min(1, 'Paste a message or a log') });

export const explanationSchema = z.object({
  cause: z.string(),
  hint: z.string(),
  findings: z.array(
    z.object({
      kind: z.string().nullable(),
      name: z.string().nullable(),
      namespace: z.string().nullable(),
      reportedFields: z.array(z.string()).nullable(),
      enforcedBy: z.string().nullable(),
    }),
  ),
});

export type ExplanationBody = z.infer<typeof explanationSchema>;
