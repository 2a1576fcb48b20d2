import type { OidcSettings } from '#lib/base/config/sections/auth.ts';
import type { Actor } from '#lib/store/audit/act.ts';
import type { User } from '#lib/store/db/generated/client.ts';

/** Someone as the provider describes them. */
export type Identity = Pick<User, 'id' | 'name' | 'email' | 'groups'>;

const ADMIN: Actor = { name: 'admin', email: null };

/** In the audit log these stand for Thaw, the admin token, a Thaw without sign-in and an API token. */
const RESERVED = /^(thaw|admin|local)$|\(token /i;

export function actorOf(user: Identity | null): Actor {
  return user ? { name: user.name, email: user.email } : ADMIN;
}

export function userOfClaims(
  { issuer, nameClaim, groupsClaim }: OidcSettings,
  claims: { sub: string } & Record<string, unknown>,
): Identity {
  const [email = null] = claims.email_verified === false ? [] : textsOf(claims.email);
  const [name = email ?? claims.sub] = textsOf(claims[nameClaim]);
  return {
    id: `${issuer} ${claims.sub}`,
    name: RESERVED.test(name) ? `${name}@${new URL(issuer).hostname}` : name,
    email,
    groups: textsOf(claims[groupsClaim]),
  };
}

/** Some providers give a lone group as text, not as a list of one. */
function textsOf(claim: unknown): string[] {
  return [claim]
    .flat()
    .filter((value) => typeof value === 'string')
    .map((text) =>
      text
        .replace(/\p{Cc}/gu, '')
        .trim()
        .toWellFormed(),
    )
    .filter(Boolean);
}
