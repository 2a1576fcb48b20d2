import { z } from 'zod';
import { variableName } from '../variable-name.ts';

export const argocdSchema = z
  .array(
    z.strictObject({
      name: z.string().min(1),
      url: z.url({ protocol: /^https?$/ }),
      /** Without it, the address serves only for links. */
      tokenEnv: variableName.optional(),
    }),
  )
  .default([]);
