import { createPrivateKey } from 'node:crypto';
import { createAppAuth, type InstallationAccessTokenAuthentication } from '@octokit/auth-app';
import { Octokit } from '@octokit/core';
import { paginateRest, type PaginateInterface } from '@octokit/plugin-paginate-rest';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { Problem } from '#lib/base/errors/problem.ts';
import type { Connection } from '../driver.ts';
import { userSchema } from './schema.ts';

export type Api = Octokit & { paginate: PaginateInterface };

export interface Identity {
  account(): Promise<string>;
  tokenFor(path: string): Promise<string>;
  /** For an App, whose rights are its installation's and do not show on the repository. */
  mayPush?(path: string): Promise<boolean>;
}

// Later versions leave out `merge_commit_sha`.
const API_VERSION = '2022-11-28';
const INSTALLATION_TTL_MS = 10 * 60_000;
const PagingOctokit = Octokit.plugin(paginateRest);

export function createApi({ apiUrl, fetch }: Connection, token?: () => Promise<string>): Api {
  const api = new PagingOctokit({ baseUrl: apiUrl, userAgent: 'thaw', request: { fetch } });
  api.hook.before('request', async ({ headers }) => {
    headers['x-github-api-version'] = API_VERSION;
    if (token) headers.authorization = `Bearer ${await token()}`;
  });
  api.hook.error('request', (error) => {
    throw error.cause instanceof Problem ? error.cause : error;
  });
  return api;
}

export function tokenIdentity(connection: Connection): Identity {
  const token = async (): Promise<string> => connection.secret;
  const api = createApi(connection, token);
  return {
    account: async () => userSchema.parse((await api.request('GET /user')).data).login,
    tokenFor: token,
  };
}

export function appIdentity(
  connection: Connection,
  app: { id: number | string; privateKeyEnv: string },
): Identity {
  const privateKey = readPrivateKey(connection.secret, app.privateKeyEnv);
  const auth = createAppAuth({ appId: app.id, privateKey, request: createApi(connection).request });
  const asApp = createApi(connection, async () => (await auth({ type: 'app' })).token);
  const installations = new LRUCache<string, number>({ max: 1000, ttl: INSTALLATION_TTL_MS });

  async function installationFor(path: string): Promise<InstallationAccessTokenAuthentication> {
    const [owner = '', repo = ''] = path.split('/');
    let installationId = installations.get(path);
    if (!installationId) {
      const { data } = await asApp.request('GET /repos/{owner}/{repo}/installation', { owner, repo });
      installationId = z.object({ id: z.int() }).parse(data).id;
      installations.set(path, installationId);
    }
    // Narrowed to the one repository. The library keeps a token until shortly before it expires.
    return auth({ type: 'installation', installationId, repositoryNames: [repo] });
  }

  return {
    account: async () =>
      `${z.object({ slug: z.string() }).parse((await asApp.request('GET /app')).data).slug}[bot]`,
    tokenFor: async (path) => (await installationFor(path)).token,
    mayPush: async (path) => (await installationFor(path)).permissions.contents === 'write',
  };
}

function readPrivateKey(pem: string, variable: string): string {
  try {
    return createPrivateKey(pem.replaceAll('\\n', '\n')).export({ type: 'pkcs8', format: 'pem' }).toString();
  } catch {
    throw new Problem(
      'invalid',
      `${variable} does not hold a private key. Set it to the contents of the GitHub App's .pem file, and restart Thaw.`,
    );
  }
}
