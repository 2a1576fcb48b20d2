import type { Page } from '@playwright/test';
import { freePort } from '../lab/index.ts';
import { startThaw, type Thaw, type ThawOptions } from '../thaw/index.ts';
import { startProvider, type TestProvider } from './provider.ts';

const ROLES = { admin: ['admins'], operator: ['operators'], viewer: ['viewers'] };

/** A Thaw behind a real provider that knows these users. The groups admins, operators and viewers give the roles. */
export async function startThawWithProvider(
  groupsOf: Record<string, string[]>,
  options: ThawOptions = {},
): Promise<Thaw & { provider: TestProvider }> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const provider = await startProvider(url, groupsOf);
  const thaw = await startThaw({
    ...options,
    env: { ...provider.env, PORT: String(port), THAW_URL: url, ...options.env },
    settings: { auth: { oidc: provider.oidc, roles: ROLES }, ...options.settings },
  });
  return {
    ...thaw,
    provider,
    async stop() {
      await thaw.stop();
      await provider.stop();
    },
  };
}

/** Opens a page of Thaw as a stranger, signs in at the provider, and comes back. Give each user a context. */
export async function signIn(page: Page, user: string, url: string): Promise<void> {
  await page.goto(url);
  await page.getByRole('link', { name: /^Continue with/ }).click();
  await page.getByLabel('User name').fill(user);
  await page.getByRole('button', { name: 'Continue' }).click();
  await page.getByRole('link', { name: 'Inbox' }).waitFor();
}
