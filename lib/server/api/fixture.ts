import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startSession } from '#lib/server/auth/sessions.ts';
import { startTestDatabase } from '#lib/store/db/fixture.ts';
import { createRuntime } from '#lib/workflows/runtime/runtime.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { createApi } from './app.ts';
import { SESSION_COOKIE } from './authorise.ts';
import { API_PREFIX } from './openapi.ts';

export const ADMIN_TOKEN = 'the-admin-token-of-these-tests';

export const ACCESS = {
  auth: { roles: { admin: ['admins'], operator: ['operators'], viewer: ['viewers'] } },
  teams: [
    { name: 'payments', groups: ['payments'], scope: [{ namespace: 'payments*' }] },
    { name: 'search', groups: ['search'], scope: [{ namespace: 'search*' }] },
  ],
};

/** Paths are below /api/v1. */
export interface Caller {
  fetch(path: string, init?: RequestInit): Promise<Response>;
  /** Throws unless the answer is 200. */
  get<Body>(path: string): Promise<Body>;
  post(path: string, body?: object): Promise<Response>;
}

export interface TestApi {
  runtime: Runtime;
  databaseUrl: string;
  admin: Caller;
  withHeaders(headers: Record<string, string>): Caller;
  /** As if the provider had vouched for this user. `ACCESS` names the groups. */
  signIn(name: string, groups: string[]): Promise<Caller>;
  stop(): Promise<void>;
}

/** The API in this process, on a real Postgres of its own, with no cluster, forge or worker. */
export async function startApi(
  options: { settings?: object; env?: NodeJS.Dict<string> } = {},
): Promise<TestApi> {
  const database = await startTestDatabase();
  const file = join(database.dataDir, 'settings.json');
  await writeFile(file, JSON.stringify({ ...ACCESS, ...options.settings }));
  const runtime = await createRuntime(database.url, 'web', {
    THAW_ADMIN_TOKEN: ADMIN_TOKEN,
    THAW_CONFIG: file,
    THAW_DATA_DIR: database.dataDir,
    KUBECONFIG: join(database.dataDir, 'no-kubeconfig'),
    ...options.env,
  });
  return {
    runtime,
    databaseUrl: database.url,
    admin: callerOf(runtime, { authorization: `Bearer ${ADMIN_TOKEN}` }),
    withHeaders: (headers) => callerOf(runtime, headers),
    async signIn(name, groups) {
      const session = await startSession(runtime, { id: name, name, email: `${name}@example.com`, groups });
      return callerOf(runtime, { cookie: `${SESSION_COOKIE}=${session?.secret}` });
    },
    async stop() {
      await runtime.close();
      await database.stop();
    },
  };
}

export function callerOf(runtime: Runtime, always: Record<string, string>): Caller {
  const app = createApi(runtime);
  const caller: Caller = {
    async fetch(path, init) {
      const headers = {
        host: 'localhost:3000',
        ...always,
        ...Object.fromEntries(new Headers(init?.headers)),
      };
      return app.request(API_PREFIX + path, { ...init, headers });
    },
    async get<Body>(path: string) {
      const response = await caller.fetch(path);
      if (response.status !== 200)
        throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
      return (await response.json()) as Body;
    },
    post: (path, body = {}) => caller.fetch(path, { method: 'POST', body: JSON.stringify(body) }),
  };
  return caller;
}
