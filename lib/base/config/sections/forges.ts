import { z } from 'zod';
import { variableName } from '../variable-name.ts';

const webAddress = z
  .url({ protocol: /^https?$/ })
  .refine((url) => !/[@?#]/.test(url), 'Give the address of the home page, without credentials or a query')
  // The API's address is an easy thing to write here instead.
  .overwrite((url) => url.replace(/(\/api\/v\d)?\/?$/, '').replace('//api.github.com', '//github.com'));

const forgeSchema = z
  .strictObject({
    type: z.enum(['gitea', 'github', 'gitlab']),
    url: webAddress,
    tokenEnv: variableName.optional(),
    app: z
      .strictObject({ id: z.union([z.int().positive(), z.string().min(1)]), privateKeyEnv: variableName })
      .optional(),
    aliases: z.array(z.url({ protocol: /^(https?|ssh)$/ })).optional(),
    webhookSecretEnv: variableName.optional(),
    requestsPerSecond: z.int().positive().optional(),
  })
  .refine((forge) => !forge.app || forge.type === 'github', { path: ['app'], error: 'Only GitHub has Apps' })
  .refine((forge) => !forge.app !== !forge.tokenEnv, {
    path: ['tokenEnv'],
    error: 'Give tokenEnv, the variable that holds the token (on GitHub, either that or app)',
  });

export type ForgeSettings = z.infer<typeof forgeSchema>;

export const forgesSchema = z.array(forgeSchema).default([]);
