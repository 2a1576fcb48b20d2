import { expect, it } from 'vitest';
import { code, fenced, table, text } from '#lib/clients/forges/markdown.ts';
import { createForges } from '#lib/clients/forges/registry.ts';
import type { Delivery } from '#lib/clients/forges/types.ts';
import { useLab } from '../lab/client/lab.ts';
import { listen } from './listen.ts';

it('reads the webhooks that Gitea signs', async () => {
  const { gitea } = useLab();
  const deliveries: Delivery[] = [];
  await using receiver = await listen(async (request) => {
    deliveries.push({ headers: new Headers([...request.headers]), body: await request.bytes() });
    return new Response();
  });
  const repo = await gitea.createRepo({ webhook: false });
  const root = `repos/${repo.owner}/${repo.name}`;
  await repo.commit({ a: '1' });
  const config = { url: receiver.url, content_type: 'json', secret: 'shared' };
  await gitea.api.post(`${root}/hooks`, {
    json: { type: 'gitea', active: true, events: ['push', 'pull_request', 'pull_request_comment'], config },
  });
  await repo.commit({ a: '2' }, { branch: 'change' });
  const { number } = await repo.openPullRequest('change');
  await gitea.api.post(`${root}/issues/${number}/comments`, { json: { body: 'Fine.' } });

  const forges = createForges(
    [{ type: 'gitea', url: gitea.url, tokenEnv: 'TOKEN', webhookSecretEnv: 'HOOK' }],
    { HOOK: 'shared' },
  );
  const repository = forges.project(repo.url)!.url;
  await expect
    .poll(() =>
      deliveries.map((delivery) => [delivery.headers.get('x-gitea-event'), forges.readWebhook(delivery)]),
    )
    .toEqual(
      expect.arrayContaining([
        ['push', { repository }],
        ['pull_request', { repository }],
        ['issue_comment', { repository }],
      ]),
    );
  await gitea.api.delete(root);
});

it("shows users' text in Gitea without a mention, a reference, a link or markup", async () => {
  const { gitea } = useLab();
  const words = `@${gitea.user} fixes #1 a/b#1 https://example.com www.example.com a@example.com **b** <i>i</i> :smile: $x$ | [[a]]`;
  const render = (markdown) =>
    gitea.api.post('markdown', { json: { text: markdown, mode: 'comment', context: '/a/b' } }).text();
  const live = /<(a|strong|i)\b|emoji|math/;

  expect(await render(words)).toMatch(live);
  const html = await render(
    [text(words), table(['a', 'b'], [[text(words), code(words)]]), fenced(words)].join('\n\n'),
  );
  expect(html).not.toMatch(live);
});
