import type { Context } from 'hono';
import { setCookie } from 'hono/cookie';
import type { NewSession } from '#lib/server/auth/sessions.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { SESSION_COOKIE } from './authorise.ts';

/** `Lax`, since the provider and links in alerts lead here from other sites. */
export function cookieOptions(
  { environment }: Runtime,
  http: Context,
): { httpOnly: true; sameSite: 'Lax'; secure: boolean } {
  const secure = (http.req.header('origin') ?? environment.url).startsWith('https:');
  return { httpOnly: true, sameSite: 'Lax', secure };
}

export function setSessionCookie(runtime: Runtime, http: Context, { secret, expiresAt }: NewSession): void {
  const maxAge = Math.ceil((expiresAt.getTime() - Date.now()) / 1000);
  setCookie(http, SESSION_COOKIE, secret, { ...cookieOptions(runtime, http), maxAge });
}
