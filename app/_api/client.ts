import type { ProblemBody } from '#lib/server/api/schemas/problem.ts';

export type Query = Record<string, string | undefined>;

const SIGN_IN = '/sign-in';
/** No poll starts while one waits, so a page would otherwise go out of date in silence. */
const TIMEOUT_SECONDS = 30;

export function apiUrl(path: string, query: Query = {}): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) search.set(name, value);
  return `/api/v1${path}${search.size > 0 ? `?${search.toString()}` : ''}`;
}

export function get<Body>(path: string, query: Query, signal: AbortSignal, isPolled = true): Promise<Body> {
  const limit = isPolled ? [AbortSignal.timeout(TIMEOUT_SECONDS * 1000)] : [];
  return send(apiUrl(path, query), { signal: AbortSignal.any([signal, ...limit]) });
}

export function post<Body>(path: string, body: object = {}): Promise<Body> {
  return send(apiUrl(path), {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
  });
}

/** Rejects with an error whose message is fit to show. */
async function send<Body>(url: string, init: RequestInit): Promise<Body> {
  const response = await fetch(url, init).catch((cause: unknown) => {
    if (cause instanceof DOMException && cause.name === 'TimeoutError')
      throw new Error(
        `Thaw did not answer within ${TIMEOUT_SECONDS} seconds. Check its log and its database.`,
        {
          cause,
        },
      );
    throw new Error('Thaw cannot be reached. Check that it is running and that you are online.', { cause });
  });
  if (response.ok) {
    return response.json().catch((cause: unknown) => {
      throw new Error('The answer was cut short, or came from a proxy in place of Thaw. Reload the page.', {
        cause,
      });
    }) as Promise<Body>;
  }
  if (response.status === 401 && location.pathname !== SIGN_IN) {
    location.replace(`${SIGN_IN}?returnTo=${encodeURIComponent(location.pathname + location.search)}`);
    // The page is leaving: an error shown meanwhile would only flash.
    return new Promise(() => {});
  }
  const problem = (await response.json().catch(() => null)) as Partial<ProblemBody> | null;
  throw new Error(problem?.detail ?? `Thaw answered ${response.status}. Try again, then read its log.`);
}
