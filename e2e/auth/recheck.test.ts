import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { authSchema } from '#lib/base/config/sections/auth.ts';
import { ACCESS, callerOf, startApi } from '#lib/server/api/fixture.ts';
import { startProvider } from './provider.ts';

const api = await startApi();
const { url } = api.runtime.environment;
const groupsOf = {};
const [refreshing, plain] = await Promise.all(
  [true, false].map((refreshTokens) => startProvider(url, groupsOf, { refreshTokens })),
);
afterAll(() => Promise.all([api.stop(), refreshing.stop(), plain.stop()]));
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  refreshing.setDown(false);
});

const minutesLater = (minutes) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + minutes * 60_000 });
const statuses = (...callers) =>
  Promise.all(callers.map(async (one) => (await one.fetch('/session')).status));

/** Follows the redirects as a browser would, and gives the page of Thaw that they end on. */
async function signIn(provider, user, beforeCallback = () => {}) {
  vi.stubEnv('OIDC_CLIENT_SECRET', provider.env.OIDC_CLIENT_SECRET);
  const auth = authSchema.parse({ ...ACCESS.auth, oidc: provider.oidc });
  const runtime = { ...api.runtime, settings: { ...api.runtime.settings, auth } };
  const cookies = new Map();
  const headers = () => ({ cookie: [...cookies.values()].join('; ') });
  let at = new URL('/api/v1/sign-in/oidc', url);
  while (at.origin === provider.issuer || at.pathname.startsWith('/api/')) {
    if (at.pathname.startsWith('/interaction/')) at.searchParams.set('user', user);
    // This provider grants offline access only after a prompt.
    if (at.pathname === '/auth') at.searchParams.set('prompt', 'consent');
    if (at.pathname.endsWith('/callback')) beforeCallback();
    const response = await (at.origin === provider.issuer
      ? fetch(at, { headers: headers(), redirect: 'manual' })
      : callerOf(runtime, headers()).fetch(at.pathname.slice('/api/v1'.length) + at.search));
    for (const line of response.headers.getSetCookie()) cookies.set(line.split('=')[0], line.split(';')[0]);
    at = new URL(response.headers.get('location'), at);
  }
  return { runtime, page: at.pathname + at.search, browser: callerOf(runtime, headers()) };
}

async function operator(provider, user) {
  groupsOf[user] = ['operators', 'payments'];
  const { runtime, browser } = await signIn(provider, user);
  const { secret } = await (await browser.post('/tokens', { name: 'ci', role: 'operator' })).json();
  return { browser, token: callerOf(runtime, { authorization: `Bearer ${secret}` }) };
}

test.each([
  ['a refresh token', refreshing],
  ['only an access token', plain],
])('someone removed from a group loses it within five minutes, with %s', async (_case, provider) => {
  const { browser, token } = await operator(provider, 'mover');
  groupsOf.mover = ['viewers'];
  expect(await browser.get('/session')).toMatchObject({ role: 'operator', teams: ['payments'] });
  minutesLater(5);
  for (const caller of [token, browser])
    expect(await caller.get('/session')).toMatchObject({ role: 'viewer', teams: [] });
  expect((await api.admin.get('/audit?limit=1')).items).toMatchObject([{ action: 'user.regrouped' }]);
});

test('requests at the same moment use a refresh token once, and a token goes on while its maker is away', async () => {
  const { browser, token } = await operator(refreshing, 'stayer');
  minutesLater(5);
  expect(await statuses(browser, browser, token, token)).toEqual([200, 200, 200, 200]);
  minutesLater(20 * 60);
  expect(await statuses(browser, token)).toEqual([401, 200]);
});

test('someone whom the provider has dropped loses their session and their tokens', async () => {
  const { browser, token } = await operator(refreshing, 'leaver');
  delete groupsOf.leaver;
  minutesLater(5);
  expect(await statuses(browser, token)).toEqual([401, 401]);
});

test('without offline access a session ends with the access token, and an API token does not', async () => {
  const { browser, token } = await operator(plain, 'brief');
  minutesLater(11);
  expect(await statuses(browser, token)).toEqual([401, 200]);
});

test('an outage of the provider keeps rights for ten minutes at most, and they return with it', async () => {
  const { browser, token } = await operator(refreshing, 'waiter');
  refreshing.setDown(true);
  minutesLater(9);
  expect(await statuses(browser, token)).toEqual([200, 200]);
  minutesLater(1);
  expect(await statuses(browser, token)).toEqual([401, 503]);
  refreshing.setDown(false);
  minutesLater(1);
  expect(await statuses(browser, token)).toEqual([200, 200]);
});

test("the provider's tokens are of no use without the client's secret", async () => {
  const { browser } = await operator(refreshing, 'sealed');
  vi.stubEnv('OIDC_CLIENT_SECRET', 'another');
  minutesLater(5);
  expect(await statuses(browser)).toEqual([401]);
});

test('a provider that goes down during a sign-in is called unreachable', async () => {
  groupsOf.late = ['viewers'];
  const { page } = await signIn(refreshing, 'late', () => refreshing.setDown(true));
  expect(page).toContain('failure=unreachable');
});
