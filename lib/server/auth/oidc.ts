import * as client from 'openid-client';
import { z } from 'zod';
import type { OidcSettings } from '#lib/base/config/sections/auth.ts';
import type { User } from '#lib/store/db/generated/client.ts';
import { userOfClaims } from './users.ts';

const TIMEOUT_SECONDS = 10;

/** What the browser keeps while it is at the provider. */
export const attemptSchema = z.object({
  state: z.string().min(1),
  nonce: z.string().min(1),
  verifier: z.string().min(1),
});

export type Attempt = z.infer<typeof attemptSchema>;

const providers = new WeakMap<OidcSettings, client.Configuration>();

/** Asked at the first sign-in, so that Thaw starts, and its tokens work, while the provider is down. */
export async function discover(oidc: OidcSettings): Promise<client.Configuration> {
  const issuer = new URL(oidc.issuer);
  const secret = oidc.clientSecretEnv && process.env[oidc.clientSecretEnv];
  const provider =
    providers.get(oidc) ??
    (await client.discovery(issuer, oidc.clientId, secret, undefined, {
      timeout: TIMEOUT_SECONDS,
      // The settings allow plain http on loopback only.
      execute: [
        client.enableNonRepudiationChecks,
        ...(issuer.protocol === 'http:' ? [client.allowInsecureRequests] : []),
      ],
    }));
  providers.set(oidc, provider);
  return provider;
}

export async function beginSignIn(
  oidc: OidcSettings,
  callback: string,
): Promise<{ url: URL; attempt: Attempt }> {
  const attempt = {
    state: client.randomState(),
    nonce: client.randomNonce(),
    verifier: client.randomPKCECodeVerifier(),
  };
  const url = client.buildAuthorizationUrl(await discover(oidc), {
    redirect_uri: callback,
    scope: [...new Set(['openid', ...oidc.scopes])].join(' '),
    state: attempt.state,
    nonce: attempt.nonce,
    code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
    code_challenge_method: 'S256',
  });
  return { url, attempt };
}

/** Checks state and PKCE, then the ID token's signature, issuer, audience, expiry and nonce. */
export async function finishSignIn(oidc: OidcSettings, answer: URL, attempt: Attempt): Promise<User> {
  const provider = await discover(oidc);
  const tokens = await client.authorizationCodeGrant(provider, answer, {
    expectedState: attempt.state,
    expectedNonce: attempt.nonce,
    pkceCodeVerifier: attempt.verifier,
  });
  const claims = tokens.claims();
  if (!claims) throw new Error('The provider sent no ID token.');
  const isComplete = oidc.groupsClaim in claims && oidc.nameClaim in claims;
  const more =
    isComplete || !provider.serverMetadata().userinfo_endpoint
      ? {}
      : await client.fetchUserInfo(provider, tokens.access_token, claims.sub);
  return userOfClaims(oidc, { ...more, ...claims });
}
