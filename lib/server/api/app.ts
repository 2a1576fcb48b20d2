import { Hono } from 'hono';
import { Problem } from '#lib/base/errors/problem.ts';
import { trackingSecrets } from '#lib/base/redact/known.ts';
import { checkHost } from '#lib/server/auth/origin.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { authorise } from './authorise.ts';
import { API_PREFIX } from './openapi.ts';
import { problemResponse } from './problem.ts';
import { ROUTES } from './routes/index.ts';

/** The API, and the check of the host for whatever is added behind it. */
export function createApi(runtime: Runtime): Hono {
  const app = new Hono();
  app.onError(problemResponse);

  app.use((http, next) => {
    checkHost(runtime, http.req.header('host'));
    return next();
  });
  app.use(`${API_PREFIX}/*`, async (http, next) => {
    await trackingSecrets(next);
    // Not `http.header`, which would copy the answer as a stream for each header.
    http.res.headers.set('cache-control', 'no-store');
    http.res.headers.set('x-content-type-options', 'nosniff');
  });
  for (const route of ROUTES) {
    app.on(route.method, API_PREFIX + route.path.replace('{id}', ':id'), (http) =>
      route.handle(runtime, http),
    );
  }
  app.all(`${API_PREFIX}/*`, async (http) => {
    await authorise(runtime, http, 'viewer');
    throw new Problem('not-found', `There is no such route. ${API_PREFIX}/openapi.json lists them.`);
  });
  return app;
}
