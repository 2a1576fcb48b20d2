import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import type { Environment } from '#lib/base/config/environment.ts';

export async function listen({ port, host }: Environment, app: Hono): Promise<Server> {
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void listener(request, response)).listen(port, host);
  await once(server, 'listening');
  return server;
}
