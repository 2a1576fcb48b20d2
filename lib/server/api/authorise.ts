import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import { getCookie } from 'hono/cookie';
import { Problem } from '#lib/base/errors/problem.ts';
import { identify } from '#lib/server/auth/identify.ts';
import { countRequest } from '#lib/server/auth/limits.ts';
import { checkOrigin } from '#lib/server/auth/origin.ts';
import { hasRole, type Principal, type Role } from '#lib/workflows/access/principal.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';

export const SESSION_COOKIE = 'thaw_session';

export async function authorise(runtime: Runtime, http: Context, role: Role): Promise<Principal> {
  const principal = await identify(runtime, {
    bearer: /^Bearer +(.*)$/i.exec(http.req.header('authorization') ?? '')?.[1],
    session: getCookie(http, SESSION_COOKIE),
    address: addressOf(http),
  });
  if (!principal) {
    throw new Problem(
      'unauthenticated',
      'Sign in, or send a token that is still valid in the Authorization header.',
    );
  }
  await countRequest(runtime, `${principal.userId} ${principal.actor.name}`);
  if (!hasRole(principal, role)) {
    throw new Problem(
      'forbidden',
      `This needs the role ${role}, and you have ${principal.role}. Ask an admin.`,
    );
  }
  if (!['GET', 'HEAD'].includes(http.req.method)) {
    checkOrigin(runtime.environment, http.req.header('origin'), http.req.header('host'));
  }
  return principal;
}

/** The peer of the socket. Forwarding headers are whatever the sender likes. */
export function addressOf(http: Context): string {
  return (http.env as HttpBindings | undefined)?.incoming.socket.remoteAddress ?? '';
}
