import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { PACKAGE_ROOT } from '#lib/base/config/package-root.ts';
import { Problem } from '#lib/base/errors/problem.ts';
import { createApi } from '#lib/server/api/app.ts';
import { runChild } from './child.ts';
import { listen } from './listen.ts';
import { createProbes } from './probes.ts';

type PageHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

let pages: Promise<PageHandler> | undefined;

/** Next is loaded with the first page, so a process that only serves the API never pays for it. */
async function loadPages(): Promise<PageHandler> {
  const { default: next } = await import('next');
  const app = next({ dev: false, dir: PACKAGE_ROOT, quiet: true });
  await app.prepare();
  return app.getRequestHandler();
}

await runChild('web', async (runtime, { isAlone }) => {
  const app = createApi(runtime).all('*', async (http) => {
    if (!pages && !existsSync(join(PACKAGE_ROOT, '.next/BUILD_ID'))) {
      throw new Problem('unavailable', 'The pages are not built. Run: npm run build');
    }
    const { incoming, outgoing } = http.env as HttpBindings;
    const servePage = await (pages ??= loadPages());
    await servePage(incoming, outgoing);
    return RESPONSE_ALREADY_SENT;
  });
  const server = await listen(
    runtime.environment,
    createProbes(runtime, { needsWorker: !isAlone }).route('/', app),
  );
  return () => once(server.close(), 'close');
});
