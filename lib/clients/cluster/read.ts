import type { z } from 'zod';
import { Problem } from '#lib/base/errors/problem.ts';
import { problemOf } from './refusal.ts';
import type { Request, Transport } from './transport.ts';

export interface Connection extends Transport {
  name: string;
}

export function parseBody<Body>({ name }: Connection, schema: z.ZodType<Body>, body: unknown): Body {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  throw new Problem(
    'unavailable',
    `Cluster ${name} answers, but not as a Kubernetes API server does. Check the kubeconfig's server address.`,
  );
}

/** Sends a request whose refusal is a failure. `act` says what it is for. */
export async function read<Body>(
  connection: Connection,
  act: string,
  request: Request,
  schema: z.ZodType<Body>,
): Promise<Body> {
  const answer = await connection.send(request);
  if (!answer.ok) throw problemOf(answer.refusal, connection.name, act);
  return parseBody(connection, schema, answer.body);
}
