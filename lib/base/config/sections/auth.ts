import { z } from 'zod';
import { variableName } from '../variable-name.ts';

const groupsSchema = z.array(z.string().min(1)).default([]);

const oidcSchema = z.strictObject({
  issuer: z
    .url({ protocol: /^https?$/ })
    .refine(
      (url) => /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/.test(url),
      'Give an https address; plain http is for a provider on localhost',
    ),
  clientId: z.string().min(1),
  /** Left out for a public client. */
  clientSecretEnv: variableName.optional(),
  /** What the sign-in button calls the provider. */
  label: z.string().min(1).default('single sign-on'),
  scopes: z.array(z.string().min(1)).default(['profile', 'email', 'groups', 'offline_access']),
  groupsClaim: z.string().min(1).default('groups'),
  nameClaim: z.string().min(1).default('preferred_username'),
});

export const authSchema = z
  .strictObject({
    oidc: oidcSchema.optional(),
    roles: z.strictObject({ admin: groupsSchema, operator: groupsSchema, viewer: groupsSchema }).prefault({}),
    /** For someone whom the provider knows, and no group gives a role. */
    defaultRole: z.enum(['viewer', 'operator']).optional(),
    sessionHours: z.number().positive().max(720).default(12),
    /** How often the provider is asked for someone's groups, while they use Thaw. */
    recheckMinutes: z.number().min(1).max(43_200).default(5),
    requestsPerMinute: z.int().positive().default(30_000),
  })
  .prefault({});

export type OidcSettings = z.infer<typeof oidcSchema>;
