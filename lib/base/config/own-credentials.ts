import type { Json } from '#lib/base/kube/json.ts';
import { scalarsOf } from '#lib/base/kube/path.ts';
import type { Settings } from './settings.ts';

/** The admin token, the database's password, and each variable that a setting such as `tokenEnv` names. */
export function ownCredentials(settings: Settings, env: NodeJS.Dict<string>): string[] {
  const named = scalarsOf(JSON.parse(JSON.stringify(settings)) as Json)
    .filter(({ path }) => String(path.at(-1)).endsWith('Env'))
    .map(({ value }) => (typeof value === 'string' ? env[value] : undefined));
  const password = URL.parse(env.DATABASE_URL ?? '')?.password;
  return [env.THAW_ADMIN_TOKEN, password, ...named].filter((value) => value !== undefined);
}
