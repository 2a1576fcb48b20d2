import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { Problem } from '#lib/base/errors/problem.ts';

const A_PORT = 'must be a port number from 1 to 65535';

const environmentSchema = z
  .object({
    PORT: z.coerce.number(A_PORT).int(A_PORT).min(1, A_PORT).max(65_535, A_PORT).default(3000),
    THAW_HOST: z.string().default('127.0.0.1'),
    DATABASE_URL: z
      .string()
      .regex(/^postgres(ql)?:\/\//, 'must look like postgres://user:password@host:5432/database')
      .optional(),
    THAW_DATA_DIR: z.string().default(envPaths('thaw', { suffix: '' }).data),
    // A Secret made with `echo` ends in a line break, which no header could repeat.
    THAW_ADMIN_TOKEN: z.string().trim().min(1, 'must not be blank').optional(),
    THAW_URL: z.url({ protocol: /^https?$/, error: 'must be an http(s) URL' }).optional(),
    THAW_SANDBOX: z.string().optional(),
  })
  .transform((env) => ({
    port: env.PORT,
    host: env.THAW_HOST,
    databaseUrl: env.DATABASE_URL ?? null,
    dataDir: resolve(env.THAW_DATA_DIR),
    adminToken: env.THAW_ADMIN_TOKEN ?? null,
    /** Where people reach Thaw, for links from pull requests. */
    url: (env.THAW_URL ?? `http://localhost:${env.PORT}`).replace(/\/$/, ''),
    sandbox: env.THAW_SANDBOX ?? null,
  }));

export type Environment = z.infer<typeof environmentSchema>;

/** An empty variable counts as unset, as Compose and Kubernetes manifests often leave them. */
export function loadEnvironment(env: NodeJS.Dict<string> = process.env): Environment {
  const result = environmentSchema.safeParse(
    Object.fromEntries(Object.entries(env).filter(([, value]) => value)),
  );
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `${path.join('.')} ${message}`);
  throw new Problem('invalid', `Correct the environment: ${faults.join('; ')}.`);
}
