import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { messageOf, Problem } from '#lib/base/errors/problem.ts';
import { trustedCertificates, type AccessSettings } from './access.ts';
import type { Credential } from './types.ts';

/** One GET with the private CA and the proxy. It follows no redirect: the caller decides who gets a credential. */
export type HttpGet = (url: URL, headers: Record<string, string>, signal?: AbortSignal) => Promise<Response>;

export function createHttpGet(settings: AccessSettings): HttpGet {
  let dispatcher: EnvHttpProxyAgent | undefined;
  return async (url, headers, signal = AbortSignal.timeout(settings.sources.fetchTimeoutSeconds * 1000)) => {
    if (!dispatcher) {
      const tls = { ca: trustedCertificates(settings) ?? undefined };
      dispatcher = new EnvHttpProxyAgent({ connect: tls, requestTls: tls });
    }
    try {
      return await fetch(url, { headers, dispatcher, signal, redirect: 'manual' });
    } catch (error) {
      const cause = messageOf(error instanceof Error ? (error.cause ?? error) : error);
      throw new Problem(
        'unavailable',
        `${url.origin} cannot be reached (${cause}). Check the address and the network; a private CA goes in sources.caFile.`,
      );
    }
  };
}

export function basicAuthorization(credential: Credential | null): Record<string, string> {
  if (!credential) return {};
  return {
    authorization: `Basic ${Buffer.from(`${credential.username}:${credential.password}`).toString('base64')}`,
  };
}
