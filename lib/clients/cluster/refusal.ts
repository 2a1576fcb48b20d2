import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { Problem } from '#lib/base/errors/problem.ts';
import type { Refusal } from './types.ts';

export function succeeded({ statusCode = 0 }: IncomingMessage): boolean {
  return statusCode >= 200 && statusCode < 300;
}

const words = z.string().default('');
export const statusSchema = z.object({
  code: z.number(),
  reason: words,
  message: words,
  details: z
    .object({ causes: z.array(z.object({ field: words, reason: words, message: words })).default([]) })
    .prefault({}),
});

export async function readRefusal(response: IncomingMessage): Promise<Refusal> {
  const body = await text(response);
  const code = response.statusCode ?? 0;
  try {
    const { reason, message, details } = statusSchema.parse(JSON.parse(body));
    return { code, reason, message, causes: details.causes };
  } catch {
    // A proxy in between answers with a page of its own.
    return { code, reason: '', message: `HTTP ${code} ${response.statusMessage}`, causes: [] };
  }
}

/** `act` reads like `list Deployment objects`. */
export function problemOf(
  { code, message }: Pick<Refusal, 'code' | 'message'>,
  cluster: string,
  act: string,
): Problem {
  const failed = `Thaw cannot ${act} on cluster ${cluster}: ${message}.`;
  if (code === 401) return new Problem('unavailable', `${failed} Renew the kubeconfig's credentials.`);
  if (code === 403) return new Problem('forbidden', `${failed} Grant that right to Thaw's account.`);
  if (code === 404) return new Problem('not-found', `${failed} Check that its API is still installed.`);
  return new Problem('unavailable', `${failed} Check the API server's health, and try again.`);
}
