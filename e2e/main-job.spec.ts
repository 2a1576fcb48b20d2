import { useLab } from './lab/index.ts';
import { expectAccessible } from './pages/expect-accessible.ts';
import { inboxRow, mergePullRequest, openIncident, panel } from './pages/steps.ts';
import { expect, test } from './pages/test.ts';
import { jobTemplate } from './sandbox/scenarios/job-template.ts';
import { selectorLabel } from './sandbox/scenarios/selector-label.ts';

const imageOf = (workload) => workload.spec.template.spec.containers[0].image;

test('a new selector label is taken back, and the image bump beside it goes live in place', async ({
  page,
  deploy,
}) => {
  const { kube } = useLab();
  const { app, repo, namespace, pushBreakingCommit } = await deploy(selectorLabel);
  const before = await kube.get('Deployment', namespace, 'storefront');

  await page.goto(`/?q=${app.name}`);
  await expect(page.getByText('No incident matches')).toBeVisible();
  const commit = await pushBreakingCommit();
  await expect(inboxRow(page, app.name)).toContainText('spec.selector.matchLabels.tier');
  await expectAccessible(page);

  await test.step('the incident names the field and the line of Git behind it', async () => {
    await inboxRow(page, app.name).click();
    await expect(page.getByRole('heading', { level: 1 })).toContainText('spec.selector.matchLabels.tier');
    const field = panel(page, 'Blocked field');
    await expect(field).toContainText('Confirmed by dry-run');
    await expect(field.getByRole('definition')).toHaveText(['not set', '"frontend"']);
    await expect(field.getByRole('link', { name: commit.slice(0, 7) })).toHaveAttribute(
      'href',
      new RegExp(`/commit/${commit}$`),
    );
    await expect(field.getByRole('link', { name: 'deployment.yaml:10' })).toHaveAttribute('href', /#L10$/);

    const message = page.locator('pre', { hasText: 'field is immutable' });
    await expect(message).toBeHidden();
    await page.getByText('Raw message').click();
    await expect(message).toBeVisible();
    await expectAccessible(page);
  });

  await test.step('the wizard recommends keep-live, and proves a one-line diff', async () => {
    await page.getByRole('link', { name: 'Choose a remedy' }).click();
    await expect(page.getByRole('radio', { name: 'Keep the live value' })).toBeChecked();
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Review the plan' }).click();
    await expect(panel(page, 'Next')).toContainText('Proven against the cluster');
    await expect(page.getByRole('deletion')).toHaveText(['tier: frontend']);
    await expect(page.getByRole('insertion')).toHaveCount(0);
    await expectAccessible(page);
  });

  await page.getByRole('button', { name: 'Open pull request' }).click();
  await mergePullRequest(page, repo, 1);
  await page.getByRole('link', { name: 'Back to the incident' }).click();
  await expect(page.getByRole('definition').filter({ hasText: /^Resolved$/ })).toBeVisible();

  const after = await kube.get('Deployment', namespace, 'storefront');
  expect(after.metadata.uid).toBe(before.metadata.uid);
  expect(imageOf(after)).toBe('registry.example.com/storefront:2.4.0');

  await test.step('the audit history holds the diff that was proposed', async () => {
    await page.getByRole('link', { name: 'Audit history' }).click();
    const entry = page
      .getByRole('listitem')
      .filter({ has: page.locator('del', { hasText: 'tier: frontend' }) })
      .first();
    await entry.locator('summary').click();
    await expect(entry.getByRole('deletion')).toHaveText(['tier: frontend']);
    await expectAccessible(page);
  });
});

test('a Job with a new image is forced, and the flag is taken out again', async ({ page, deploy }) => {
  const { kube } = useLab();
  const { app, repo, namespace, pushBreakingCommit } = await deploy(jobTemplate);
  const before = await kube.get('Job', namespace, 'migrate');
  await pushBreakingCommit();

  await openIncident(page, app.name);
  await page.getByRole('link', { name: 'Choose a remedy' }).click();
  await page.getByRole('radio', { name: 'Yes, it must take effect' }).click();
  await page.getByRole('radio', { name: 'Force this object' }).click();
  await page.getByRole('button', { name: 'Review the plan' }).click();

  await expect(panel(page, 'Risk')).toContainText(`Job ${namespace}/migrate`);
  await expect(panel(page, 'Risk')).toContainText('armed');
  await expect(panel(page, /^Step 1/).getByRole('figure')).toContainText('Force=true');
  await page.getByRole('button', { name: 'Open pull request' }).click();
  await mergePullRequest(page, repo, 1);
  await test.step('the inbox shows the flag while it is in Git', async () => {
    await page.goto('/');
    const armed = page.getByRole('region', { name: 'Still in Git' });
    await expect(armed.getByRole('link', { name: 'Review clean-up #2' })).toBeVisible();
    await expectAccessible(page);
    await armed.getByRole('link', { name: 'See the plan' }).click();
  });
  await mergePullRequest(page, repo, 2);
  await page.getByRole('link', { name: 'Back to the incident' }).click();
  await expect(page.getByRole('definition').filter({ hasText: /^Resolved$/ })).toBeVisible();

  const after = await kube.get('Job', namespace, 'migrate');
  expect(after.metadata.uid).not.toBe(before.metadata.uid);
  expect(imageOf(after)).toBe('registry.example.com/billing-migrations:42');
  expect(await repo.read('migrate.yaml')).toBe(jobTemplate.breaking.files['migrate.yaml']);
});
