export type ProblemKind =
  | 'invalid'
  | 'unauthenticated'
  | 'forbidden'
  | 'not-found'
  | 'conflict'
  | 'too-large'
  | 'rate-limited'
  | 'unavailable';

/** A failure that a user can act on. The message names the cause and the next step, and holds no secret. */
export class Problem extends Error {
  readonly kind: ProblemKind;

  constructor(kind: ProblemKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = 'Problem';
    this.kind = kind;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether the same request could succeed later with nothing changed. */
export function mayPass(error: unknown): boolean {
  return !(error instanceof Problem) || error.kind === 'unavailable' || error.kind === 'rate-limited';
}

/** Null where RBAC refuses or the kind is not served. An outage still throws, so that it is tried again. */
export async function ifReadable<T>(read: Promise<T>): Promise<T | null> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof Problem && (error.kind === 'forbidden' || error.kind === 'not-found')) return null;
    throw error;
  }
}
