import { z } from 'zod';
import { Problem, type ProblemKind } from '#lib/base/errors/problem.ts';

/** What a message needs to say about a forge. */
export interface ForgeLabel {
  /** As in "Gitea at https://git.example.com". */
  title: string;
  variable: string;
  rights: string;
}

/** A failure that may pass. `waitMs` is set when the forge asked for a pause, and so did not act on the request. */
export class Setback extends Problem {
  readonly waitMs: number | null;

  constructor(message: string, waitMs: number | null = null) {
    super(waitMs === null ? 'unavailable' : 'rate-limited', message);
    this.waitMs = waitMs;
  }
}

const UNSTATED_WAIT_MS = 60_000;

export function limitReached({ title }: ForgeLabel, waitMs: number): Setback {
  const seconds = Math.max(1, Math.ceil(waitMs / 1000));
  return new Setback(
    `${title} is limiting Thaw's requests. Try again in ${seconds} s, or lower requestsPerSecond for this forge.`,
    waitMs,
  );
}

/** `request` reads like `GET /api/v1/user`. */
export function refusal(forge: ForgeLabel, request: string, response: Response, body: string): Problem {
  const { status, headers } = response;
  const reason = reasonIn(body);
  const limited =
    status === 429 ||
    (status === 403 &&
      (headers.has('retry-after') ||
        headers.get('x-ratelimit-remaining') === '0' ||
        /rate limit/i.test(reason)));
  if (limited) return limitReached(forge, statedWait(headers) ?? (status === 429 ? 0 : UNSTATED_WAIT_MS));

  const answer = `${forge.title} answered ${status} to ${request}${reason && ` (${reason})`}.`;
  if (status >= 500 || status === 408) return new Setback(`${answer} Check its health, then try again.`);
  const [kind, advice] = adviceFor(status, forge);
  return new Problem(kind, `${answer} ${advice}`);
}

function adviceFor(status: number, { variable, rights }: ForgeLabel): [ProblemKind, string] {
  switch (status) {
    // Not `unauthenticated`: that would send the user, whose own sign-in is fine, to sign in again.
    case 401:
      return [
        'forbidden',
        `The credential in ${variable} is wrong or has expired. Replace it and restart Thaw.`,
      ];
    case 403:
      return ['forbidden', `The credential in ${variable} needs ${rights}.`];
    case 404:
      return [
        'not-found',
        `Check the address, and that the credential in ${variable} has access to the repository.`,
      ];
    case 409:
      return ['conflict', 'Look at the repository, then try again.'];
    default:
      return ['invalid', 'Correct what it names, then try again.'];
  }
}

function statedWait(headers: Headers): number | null {
  const retryAfter = headers.get('retry-after') ?? '';
  if (/^\d+$/.test(retryAfter)) return Number(retryAfter) * 1000;
  const reset = headers.get('x-ratelimit-remaining') === '0' ? headers.get('x-ratelimit-reset') : null;
  const until = reset ? Number(reset) * 1000 : Date.parse(retryAfter);
  // The forge's own clock, since ours may differ.
  const now = Date.parse(headers.get('date') ?? '') || Date.now();
  return Number.isNaN(until) ? null : Math.max(0, until - now);
}

const errorSchema = z.object({ message: z.json(), error: z.json(), errors: z.json() }).partial();

function reasonIn(body: string): string {
  try {
    return Object.values(errorSchema.parse(JSON.parse(body)))
      .filter(Boolean)
      .map((part) => (typeof part === 'string' ? part : JSON.stringify(part)))
      .join(': ')
      .slice(0, 300);
  } catch {
    // A proxy's error page says no more than its status.
    return '';
  }
}

/** For `catch`, where that kind of refusal is an answer. */
export function when<Answer>(kind: ProblemKind, answer: Answer): (error: unknown) => Answer {
  return (error) => {
    if (error instanceof Problem && error.kind === kind) return answer;
    throw error;
  };
}
