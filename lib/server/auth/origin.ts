import { isIPv4 } from 'node:net';
import type { Environment } from '#lib/base/config/environment.ts';
import type { Settings } from '#lib/base/config/settings.ts';
import { Problem } from '#lib/base/errors/problem.ts';

interface Setup {
  environment: Environment;
  settings: Settings;
}

export function hasSignIn({ environment, settings }: Setup): boolean {
  return environment.adminToken !== null || settings.auth.oidc !== undefined;
}

function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host) || (isIPv4(host) && host.startsWith('127.'));
}

/** Refuses to start a Thaw that strangers could use, or whose sign-in cannot work. */
export function checkSetup(setup: Setup, env: NodeJS.Dict<string> = process.env): void {
  const { host } = setup.environment;
  if (!hasSignIn(setup) && !isLoopback(host)) {
    throw new Problem(
      'invalid',
      `THAW_HOST is ${host}, which others can reach, and nobody would have to sign in. Set THAW_ADMIN_TOKEN or auth.oidc, or leave THAW_HOST unset.`,
    );
  }
  const variable = setup.settings.auth.oidc?.clientSecretEnv;
  if (variable && !env[variable]) {
    throw new Problem(
      'invalid',
      `auth.oidc.clientSecretEnv names ${variable}, which is empty. Put the client's secret in it.`,
    );
  }
}

/** Without a sign-in, another site could otherwise point its own name at this port and read the pages. */
export function checkHost(setup: Setup, host: string | undefined): void {
  if (hasSignIn(setup) || isLoopback(URL.parse(`http://${host}`)?.hostname ?? '')) return;
  throw new Problem(
    'forbidden',
    'Without a sign-in, Thaw answers only as localhost. Set THAW_ADMIN_TOKEN to use another name.',
  );
}

/** A browser names the site that sends a change. Other clients send no Origin. */
export function checkOrigin(
  { url }: Environment,
  origin: string | undefined,
  host: string | undefined,
): void {
  if (origin === undefined || origin === new URL(url).origin) return;
  if (host !== undefined && URL.parse(origin)?.host === host) return;
  throw new Problem(
    'forbidden',
    "Changes are accepted only from Thaw's own pages. Behind a proxy, set THAW_URL to their address.",
  );
}
