import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';
import { randomSecret } from '../lab/names.ts';

// oidc-provider's own pages load a font from the internet.
const FORM = `<!doctype html><html lang="en"><title>Test provider</title><link rel="icon" href="data:,">
<form><label>User name <input name="user"></label> <button>Continue</button> <button name="deny" value="1">Cancel</button></form>`;

const DAY = 86_400;

export interface TestProvider {
  issuer: string;
  /** For Thaw's `auth.oidc`. */
  oidc: { issuer: string; clientId: string; clientSecretEnv: string; label: string };
  env: { OIDC_CLIENT_SECRET: string };
  /** While it is down, it answers 503. */
  setDown(isDown: boolean): void;
  stop(): Promise<void>;
}

/** A real OpenID provider. It knows the users of `groupsOf`, read each time, and asks for no password. */
export async function startProvider(
  thawUrl: string,
  groupsOf: Record<string, string[]>,
  { refreshTokens = true } = {},
): Promise<TestProvider> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const secret = randomSecret();
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: 'thaw',
        client_secret: secret,
        grant_types: ['authorization_code', 'refresh_token'],
        redirect_uris: [`${thawUrl}/api/v1/sign-in/callback`],
      },
    ],
    jwks: {
      keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })],
    },
    cookies: { keys: [randomSecret()] },
    claims: { profile: ['preferred_username'], email: ['email'], groups: ['groups'] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    issueRefreshToken: () => refreshTokens,
    rotateRefreshToken: true,
    ttl: { AccessToken: 600, Grant: DAY, IdToken: 600, Interaction: 600, RefreshToken: DAY, Session: DAY },
    findAccount: (_context, sub) =>
      groupsOf[sub] && {
        accountId: sub,
        claims: () => ({ sub, preferred_username: sub, email: `${sub}@example.com`, groups: groupsOf[sub] }),
      },
  });
  const serve = provider.callback();
  let down = false;
  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    if (down) return void response.writeHead(503).end();
    void (request.url?.startsWith('/interaction/')
      ? interact(provider, request, response)
      : serve(request, response));
  });
  return {
    issuer,
    oidc: { issuer, clientId: 'thaw', clientSecretEnv: 'OIDC_CLIENT_SECRET', label: 'Example SSO' },
    env: { OIDC_CLIENT_SECRET: secret },
    setDown: (isDown) => void (down = isDown),
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function interact(
  provider: Provider,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const typed = new URLSearchParams(request.url?.split('?')[1]);
  if (typed.has('deny')) return provider.interactionFinished(request, response, { error: 'access_denied' });
  const accountId = typed.get('user');
  if (!accountId) return void response.setHeader('content-type', 'text/html').end(FORM);
  const grant = new provider.Grant({ accountId, clientId: 'thaw' });
  grant.addOIDCScope('openid profile email groups offline_access');
  return provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}
