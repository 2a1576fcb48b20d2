import { afterAll, expect, test } from 'vitest';
import type { CheckBody, FixBody } from '#lib/server/api/schemas/check.ts';
import type { List } from '#lib/server/api/schemas/list.ts';
import { until, useLab } from '../lab/index.ts';
import { OWN_APPS_ONLY, startThaw } from '../thaw/index.ts';
import { commentsOn, deployment, settledStatus } from './fixtures.ts';

const { kube, gitea, argocd } = useLab();
const [repo, namespace, thaw] = await Promise.all([
  gitea.createRepo(),
  kube.namespace('checked'),
  startThaw({
    env: { HOOK_SECRET: 'shared-with-gitea' },
    // It never polls in the time of this test, so all that it does is by webhook.
    settings: {
      ...OWN_APPS_ONLY,
      checks: { pollSeconds: 86_400 },
      forges: [{ type: 'gitea', url: gitea.url, tokenEnv: 'GITEA_TOKEN', webhookSecretEnv: 'HOOK_SECRET' }],
    },
  }),
]);
const first = await repo.commit({ 'web.yaml': deployment() });
const app = await argocd.createApp({ repo, namespace });
afterAll(() => Promise.all([app.remove(), thaw.stop()]));

test(
  "a failing pull request is mended on its author's branch, passes, and syncs once it is squashed",
  { timeout: 900_000 },
  async () => {
    await app.synced(first);
    await until('Thaw to see the owner', async () => (await thaw.get<List<unknown>>('/owners')).total);
    const config = { url: `${thaw.url}/api/v1/webhooks`, content_type: 'json', secret: 'shared-with-gitea' };
    await gitea.api.post(`repos/${repo.owner}/${repo.name}/hooks`, {
      json: { type: 'gitea', active: true, events: ['push', 'pull_request'], config },
    });

    const head = await repo.commit({ 'web.yaml': deployment({ tier: 'b' }) }, { branch: 'tier' });
    const { number } = await repo.openPullRequest('tier');
    expect(await settledStatus(repo, head)).toMatchObject({
      status: 'failure',
      description: `Would not sync: an immutable field changes in Deployment ${namespace}/web.`,
    });
    const [comment = ''] = await commentsOn(repo, number);
    expect(comment).toContain('| `spec.selector.matchLabels.tier` | `"a"` | `"b"` | [web.yaml:9](');
    expect(comment).toContain(`/src/commit/${head}/web.yaml#L9`);
    expect(comment).toContain('Safest remedy: keep-live');
    expect(comment).toContain('Cluster `lab`');
    expect(await thaw.incidents(app.name)).toEqual([]);

    const [, id, key] = /\/checks\/([\w-]+)\?fix=(\w+)/.exec(comment)!;
    const { incidentId } = await thaw.post<FixBody>(`/checks/${id}/incidents`, { key });
    expect(await thaw.post(`/checks/${id}/incidents`, { key })).toEqual({ incidentId });
    expect((await thaw.incident(app.name)).fields).toMatchObject([
      { origin: { file: 'web.yaml', line: 9, commit: head } },
    ]);

    const plan = await thaw.plan(incidentId, 'force');
    expect(plan.status).toBe('proven');
    await thaw.post(`/plans/${plan.id}/open`);
    const remedy = await thaw.pullRequest(plan.id);
    expect((await repo.pullRequests()).find((pull) => pull.number === remedy)).toMatchObject({
      base: { ref: 'tier' },
    });

    const mended = await repo.merge(remedy);
    expect(await settledStatus(repo, mended)).toMatchObject({ status: 'success' });
    expect(await commentsOn(repo, number)).toEqual([
      expect.stringContaining('Force=true gets this through. Cost: brief downtime'),
    ]);
    await thaw.untilPlan(plan.id, ({ waitingFor }) =>
      waitingFor.join().includes(`Pull request ${number}, which carries`),
    );

    expect((await thaw.incident(app.name)).status).toBe('verifying');
    await app.synced(await repo.merge(number, 'squash'));
    await thaw.untilPlan(plan.id, ({ steps }) => steps[0]?.state === 'done');
    expect((await thaw.incidents(app.name)).map(({ status }) => status)).toEqual(['resolved']);
    const { items } = await thaw.get<List<CheckBody>>('/checks');
    expect(items.find((check) => check.id === id)).toMatchObject({
      state: 'passed',
      pullRequest: { state: 'merged' },
    });
  },
);
