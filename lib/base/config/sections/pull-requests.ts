import { z } from 'zod';

const names = z.array(z.string().trim().min(1)).default([]);

export const pullRequestsSchema = z
  .strictObject({
    autoOpen: z.boolean().default(false),
    draft: z.boolean().default(false),
    labels: names,
    reviewers: names,
    author: z
      .strictObject({
        name: z
          .string()
          .regex(/^[^<>\p{Cc}]+$/u)
          .default('Thaw'),
        email: z
          .string()
          .regex(/^[^\s<>@]+@[^\s<>@]+$/, 'Give an email address')
          .default('thaw@thaw.invalid'),
      })
      .prefault({}),
    signOff: z.boolean().default(false),
    signing: z
      .strictObject({ format: z.enum(['ssh', 'openpgp']).default('ssh'), key: z.string().min(1) })
      .optional(),
  })
  .prefault({});

export type PullRequestSettings = z.infer<typeof pullRequestsSchema>;
