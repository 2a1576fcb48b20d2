import { z } from 'zod';

export const checksSchema = z
  .strictObject({
    enabled: z.boolean().default(true),
    pollSeconds: z.number().min(1).max(86_400).default(60),
    /** Whoever can open a pull request then sees live values. */
    forks: z.boolean().default(false),
    maxFiles: z.int().min(1).default(5000),
    maxObjects: z.int().min(1).default(2000),
  })
  .prefault({});
