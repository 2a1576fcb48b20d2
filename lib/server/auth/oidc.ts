import * as client from 'openid-client';
import { z } from 'zod';
import type { OidcSettings } from '#lib/base/config/sections/auth.ts';
import { clientSecretOf, type Grant, sealGrant } from './grant.ts';
import { type Identity, userOfClaims } from './users.ts';

const TIMEOUT_SECONDS = 10;

/** What the browser keeps while it is at the provider. */
export const attemptSchema = z.object({
  state: z.string().min(1),
  nonce: z.string().min(1),
  verifier: z.string().min(1),
});

export type Attempt = z.infer<typeof attemptSchema>;

const providers = new WeakMap<OidcSettings, client.Configuration>();

/** Not asked at the start, so that Thaw runs while the provider is down. */
export async function discover(oidc: OidcSettings): Promise<client.Configuration> {
  const issuer = new URL(oidc.issuer);
  const provider = await client.discovery(issuer, oidc.clientId, clientSecretOf(oidc), undefined, {
    timeout: TIMEOUT_SECONDS,
    // The settings allow plain http on loopback only.
    execute: [
      client.enableNonRepudiationChecks,
      ...(issuer.protocol === 'http:' ? [client.allowInsecureRequests] : []),
    ],
  });
  providers.set(oidc, provider);
  return provider;
}

async function providerOf(oidc: OidcSettings): Promise<client.Configuration> {
  return providers.get(oidc) ?? discover(oidc);
}

/** Asks the provider anew, so that no browser is sent to one that is down. */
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

export interface SignedIn extends Identity {
  /** Sealed. */
  grant?: string;
  offline?: boolean;
}

/** Checks state and PKCE, then the ID token's signature, issuer, audience, expiry and nonce. */
export async function finishSignIn(oidc: OidcSettings, answer: URL, attempt: Attempt): Promise<SignedIn> {
  const tokens = await client.authorizationCodeGrant(await providerOf(oidc), answer, {
    expectedState: attempt.state,
    expectedNonce: attempt.nonce,
    pkceCodeVerifier: attempt.verifier,
  });
  const claims = tokens.claims();
  if (!claims) throw new Error('The provider sent no ID token.');
  const grant = { sub: claims.sub, accessToken: tokens.access_token, refreshToken: tokens.refresh_token };
  const scopes = tokens.scope?.split(' ') ?? oidc.scopes;
  return {
    ...userOfClaims(oidc, await completeClaims(oidc, grant, claims)),
    grant: await sealGrant(oidc, grant),
    offline: grant.refreshToken !== undefined && scopes.includes('offline_access'),
  };
}

/** Without a refresh token, the access token serves for as long as it lasts. */
export async function renewGrant(
  oidc: OidcSettings,
  old: Grant,
): Promise<{ grant: Grant; claims?: client.IDToken | undefined }> {
  if (!old.refreshToken) return { grant: old };
  const tokens = await client.refreshTokenGrant(await providerOf(oidc), old.refreshToken);
  const claims = tokens.claims();
  if (claims && claims.sub !== old.sub) throw new Error('The provider named another user.');
  const refreshToken = tokens.refresh_token ?? old.refreshToken;
  return { grant: { sub: old.sub, accessToken: tokens.access_token, refreshToken }, claims };
}

/** What an ID token lacks is read from the UserInfo endpoint. */
export async function completeClaims(
  oidc: OidcSettings,
  { sub, accessToken }: Grant,
  claims: Record<string, unknown> = {},
): Promise<{ sub: string } & Record<string, unknown>> {
  const provider = await providerOf(oidc);
  const isComplete = oidc.groupsClaim in claims && oidc.nameClaim in claims;
  const more =
    isComplete || !provider.serverMetadata().userinfo_endpoint
      ? {}
      : await client.fetchUserInfo(provider, accessToken, sub);
  return { ...more, ...claims, sub };
}

/** The provider has ended the grant: it expired, was revoked, or its user is gone. */
export function isGrantRefused(error: unknown): boolean {
  if (error instanceof client.ResponseBodyError) return error.error === 'invalid_grant';
  return (
    error instanceof client.WWWAuthenticateChallengeError &&
    error.cause.some(({ scheme }) => scheme === 'bearer')
  );
}

export function isOutage(error: unknown): boolean {
  if (error instanceof client.ClientError)
    return error.code === 'OAUTH_TIMEOUT' || (error.cause instanceof Response && error.cause.status >= 500);
  return error instanceof TypeError && error.message === 'fetch failed';
}
