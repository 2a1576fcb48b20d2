import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';

export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

export interface TestServer {
  url: string;
  requests: { url?: string; authorization?: string }[];
}

/** A loopback server that closes when the running test ends. */
export async function serve(handler: Handler, tls?: { cert: string; key: string }): Promise<TestServer> {
  const requests: TestServer['requests'] = [];
  const server = (tls ? createTlsServer(tls) : createServer()).on(
    'request',
    (request: IncomingMessage, response: ServerResponse) => {
      requests.push({ url: request.url, authorization: request.headers.authorization });
      handler(request, response);
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

/** Git's own HTTP backend, serving one repository under every path that ends in `.git`. */
export function gitBackend(directory: string): Handler {
  return async (request, response) => {
    const { pathname, search } = new URL(request.url ?? '', 'http://127.0.0.1');
    const { stdout } = await execa('git', ['http-backend'], {
      input: await buffer(request),
      encoding: 'buffer',
      stripFinalNewline: false,
      reject: false,
      env: {
        GIT_PROJECT_ROOT: directory,
        GIT_HTTP_EXPORT_ALL: '1',
        PATH_INFO: pathname.replace(/^.*\.git/, '/.git'),
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        REMOTE_USER: 'thaw',
        CONTENT_TYPE: request.headers['content-type'],
        HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
        GIT_PROTOCOL: request.headers['git-protocol']?.toString(),
      },
    });
    const output = Buffer.from(stdout);
    const head = output.toString('latin1', 0, output.indexOf('\r\n\r\n'));
    response.writeHead(Number(/^Status: (\d+)/m.exec(head)?.[1] ?? 200), {
      'content-type': /^Content-Type: (.*)/m.exec(head)?.[1] ?? 'text/plain',
    });
    response.end(output.subarray(head.length + 4));
  };
}

export function requiringPassword(password: string, handler: Handler): Handler {
  return (request, response) =>
    request.headers.authorization === `Basic ${btoa(`thaw:${password}`)}`
      ? handler(request, response)
      : response.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
}
