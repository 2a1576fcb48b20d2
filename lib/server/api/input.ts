import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import type { z } from 'zod';
import { Problem } from '#lib/base/errors/problem.ts';

const DEEPEST_NESTING = 32;
const FAULTS_SHOWN = 10;

export function parse<Value>(schema: z.ZodType<Value>, input: unknown, part: string): Value {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, FAULTS_SHOWN)
    .map(({ path, message }) => `${path.length > 0 ? `${path.join('.')}: ` : ''}${message}`);
  throw new Problem('invalid', `Correct the request's ${part}. ${faults.join('; ')}.`);
}

export async function readBytes(request: Request, limit: number): Promise<Buffer> {
  const tooLarge = new Problem(
    'too-large',
    `The body is larger than this route's limit of ${limit / 1024} KiB. Send less.`,
  );
  if (Number(request.headers.get('content-length')) > limit) throw tooLarge;
  if (!request.body) return Buffer.alloc(0);
  return getStreamAsBuffer(request.body, { maxBuffer: limit }).catch((error: unknown) => {
    throw error instanceof MaxBufferError ? tooLarge : error;
  });
}

/** An empty body reads as `{}`. */
export async function readJson(request: Request, limit: number): Promise<unknown> {
  const text = new TextDecoder().decode(await readBytes(request, limit));
  let value: unknown;
  try {
    value = JSON.parse(text || '{}');
  } catch {
    throw new Problem(
      'invalid',
      'The body is not JSON. Send a JSON object, as /api/v1/openapi.json describes.',
    );
  }
  if (!isShallow(value, DEEPEST_NESTING)) {
    throw new Problem(
      'invalid',
      `The body nests deeper than ${DEEPEST_NESTING} levels. Send a flatter value.`,
    );
  }
  return value;
}

function isShallow(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((child) => isShallow(child, levels - 1));
}
