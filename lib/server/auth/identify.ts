import type { Actor } from '#lib/store/audit/act.ts';
import type { User } from '#lib/store/db/generated/client.ts';
import type { Principal } from '#lib/workflows/access/principal.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { tryAdminToken } from './admin-token.ts';
import { hasSignIn } from './origin.ts';
import { vouchedFor } from './recheck.ts';
import { everything, rightsOfGroups, rightsOfToken } from './rights.ts';
import { findSession } from './sessions.ts';
import { findToken } from './tokens.ts';
import { actorOf } from './users.ts';

const LOCAL: Actor = { name: 'local', email: null };

export interface Credentials {
  bearer: string | undefined;
  session: string | undefined;
  address: string;
}

/** Null for a stranger. With no sign-in Thaw listens on loopback only, and whoever reaches it is let in. */
export async function identify(
  runtime: Runtime,
  { bearer, session, address }: Credentials,
): Promise<Principal | null> {
  if (!hasSignIn(runtime))
    return { ...everything(runtime.settings, 'admin'), actor: LOCAL, userId: null, via: 'loopback' };
  if (bearer !== undefined) return identifyBearer(runtime, bearer, address);
  const found = session === undefined ? null : await findSession(runtime, session);
  return found && principalOf(runtime, found.user, 'session');
}

async function identifyBearer(runtime: Runtime, bearer: string, address: string): Promise<Principal | null> {
  const token = await findToken(runtime, bearer);
  if (!token)
    return tryAdminToken(runtime, bearer, address) === 'right'
      ? principalOf(runtime, null, 'admin-token')
      : null;
  const maker = await principalOf(runtime, token.user, 'api-token');
  if (!maker) return null;
  const actor = { ...maker.actor, name: `${maker.actor.name} (token ${token.name})` };
  return { ...maker, ...rightsOfToken(runtime.settings, maker, token), actor };
}

/** Rights are worked out for each request, so that a change of the settings reaches sessions and tokens. */
async function principalOf(
  runtime: Runtime,
  known: User | null,
  via: Principal['via'],
): Promise<Principal | null> {
  const { settings } = runtime;
  const user = known && (await vouchedFor(runtime, known, via));
  if (known && !user) return null;
  const rights = user ? rightsOfGroups(settings, user.groups) : everything(settings, 'admin');
  return rights && { ...rights, actor: actorOf(user), userId: user?.id ?? null, via };
}
