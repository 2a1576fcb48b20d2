import { z } from 'zod';

/** What a key that ends in `Env` holds. Messages quote it, so a credential pasted there must not pass. */
export const variableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, not its value')
  .refine(
    (name) => !/^(gh[pousr]_|github_pat_|[\da-f]{40}$)/.test(name),
    'This looks like a token. Put it in an environment variable, and give the name of that',
  );
