import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { scratchDirectory } from '#lib/clients/git/fixture.ts';
import { startApi } from '#lib/server/api/fixture.ts';
import { pollProject } from '#lib/workflows/checks/server/poll.ts';
import { runCheck } from '#lib/workflows/checks/server/run.ts';
import { ingest } from '#lib/workflows/incidents/ingest.ts';
import { unique, until, useLab } from '../lab/index.ts';
import { randomSecret } from '../lab/names.ts';
import { claim } from '../remedies/sources.ts';
import { checkOut, commentsOn, runAction, statusesOf, thawCheck } from './fixtures.ts';

const ACCEPT = '/thaw accept-data-loss';
const { kube, kubeconfig, gitea, argocd } = useLab();
const [repo, namespace, api] = await Promise.all([
  gitea.createRepo({ webhook: false }),
  kube.namespace('payments'),
  startApi({
    env: { KUBECONFIG: kubeconfig, GITEA_TOKEN: gitea.token },
    settings: {
      forges: [{ type: 'gitea', url: gitea.url, tokenEnv: 'GITEA_TOKEN' }],
    },
  }),
]);
const { runtime } = api;
const root = `repos/${repo.owner}/${repo.name}`;
const { key } = runtime.forges.project(repo.url);

const CLAIMS = {
  'pruning/orders': 'lab-standard',
  'pruning/logs': 'lab-standard',
  'pruning/archive': 'lab-retain',
  'keeping/files': 'lab-standard',
  'keeping/more': 'lab-standard',
};
const nameOf = (path) => path.split('/')[1];
const first = await repo.commit(
  Object.fromEntries(
    Object.entries(CLAIMS).map(([path, storageClassName]) => {
      const { spec, ...rest } = claim(nameOf(path));
      return [`${path}.yaml`, stringify({ ...rest, spec: { ...spec, storageClassName } })];
    }),
  ),
);
const apps = await Promise.all(
  ['pruning', 'keeping'].map((path) =>
    argocd.createApp({
      repo,
      namespace,
      path,
      spec: { syncPolicy: { automated: { prune: path === 'pruning' } } },
    }),
  ),
);
afterAll(() => Promise.all([...apps.map((app) => app.remove()), api.stop()]));
for (const app of apps) {
  await app.synced(first);
  const id = { tool: 'argocd', cluster: 'lab', kind: 'Application', namespace: 'argocd', name: app.name };
  await ingest(runtime, [{ id, toCluster: 'lab', observation: (await runtime.findOwner(id)).observation }]);
}
for (const name of Object.keys(CLAIMS).map(nameOf))
  await until(
    `claim ${name}`,
    async () => (await kube.get('PersistentVolumeClaim', namespace, name)).status.phase === 'Bound',
  );

async function collaborator(permission) {
  const username = unique(permission);
  const json = {
    username,
    password: randomSecret(),
    email: `${username}@example.com`,
    must_change_password: false,
  };
  await gitea.api.post('admin/users', { json });
  await gitea.api.put(`${root}/collaborators/${username}`, { json: { permission } });
  return username;
}

async function push(files, { branch, number } = { branch: unique('drop'), number: undefined }) {
  const head = await repo.commit(files, { branch });
  number ??= (await repo.openPullRequest(branch)).number;
  await until('Gitea to see the push', async () =>
    (await repo.pullRequests()).some((pull) => pull.head.sha === head),
  );
  return { head, number, branch };
}

/** Polls, and runs the check only if the poll asks for that. */
async function polled({ head, number }) {
  const queued = [];
  const add = async (_db, _job, ids) => void queued.push(...ids);
  await pollProject({ ...runtime, queue: { ...runtime.queue, add } }, key);
  const { id } = await runtime.db.check.findFirstOrThrow({ where: { number } });
  if (queued.includes(id)) await runCheck(runtime, id);
  const [[status], comments] = await Promise.all([statusesOf(repo, head), commentsOn(repo, number)]);
  return {
    ...status,
    id,
    comment: comments.find((body) => body.startsWith('<!-- thaw:')),
    ran: queued.includes(id),
  };
}

test('deleting the file of a Bound claim fails until a writer accepts that very loss, which is audited', async () => {
  const [reader, writer] = await Promise.all(['read', 'write'].map(collaborator));
  let pull = await push({ 'pruning/orders.yaml': null });
  const say = (sudo, body) =>
    gitea.api.post(`${root}/issues/${pull.number}/comments`, { headers: { sudo }, json: { body } });

  await say(writer, ACCEPT);
  const failed = await polled(pull);
  expect(failed).toMatchObject({
    status: 'failure',
    description: `Would erase data of PersistentVolumeClaim ${namespace}/orders.`,
  });
  expect(failed.comment).toMatch(/would be pruned, which erases data.*is erased.*\/thaw accept-data-loss/s);
  expect(await api.admin.get(`/checks/${failed.id}`)).toMatchObject({
    awaitsAcceptance: true,
    results: [{ effect: 'prune', erasesData: true, harms: [{ severity: 'data', acceptedBy: null }, {}] }],
  });

  await say(reader, ACCEPT);
  await say(writer, `Should we ${ACCEPT}?`);
  expect(await polled(pull)).toMatchObject({ status: 'failure', ran: true });
  expect(await polled(pull)).toMatchObject({ status: 'failure', ran: false });

  await say(writer, `${ACCEPT} It is in the backup.`);
  const accepted = await polled(pull);
  expect(accepted).toMatchObject({
    status: 'success',
    description: expect.stringContaining(`Accepted by ${writer}`),
  });
  expect(accepted.comment).not.toContain(ACCEPT);

  pull = await push({ 'notes.txt': 'The same loss.' }, pull);
  expect((await polled(pull)).status).toBe('success');

  pull = await push({ 'pruning/logs.yaml': null }, pull);
  await say(writer, ACCEPT);
  expect(await polled(pull)).toMatchObject({
    status: 'failure',
    description: `Would erase data of PersistentVolumeClaim ${namespace}/logs.`,
  });

  const { items } = await api.admin.get('/audit?action=check.data-loss-accepted');
  expect(items).toMatchObject([
    {
      actor: expect.stringContaining(writer),
      details: { losses: [expect.stringContaining('/orders is erased')] },
    },
  ]);
  await repo.close(pull.number);
});

test.each([
  ['the owner does not prune', 'keeping/files.yaml', 'Changes nothing that is deployed.'],
  [
    'the volume is retained',
    'pruning/archive.yaml',
    `Would sync, and prune PersistentVolumeClaim ${namespace}/archive.`,
  ],
])('deleting it passes where %s', async (_case, file, description) => {
  const pull = await push({ [file]: null });
  expect(await polled(pull)).toMatchObject({ status: 'success', description });
  await repo.close(pull.number);
});

test('thaw check and the Action fail for the loss, unless it is allowed', async () => {
  const head = await repo.commit({ 'pruning/orders.yaml': null }, { branch: 'drop' });
  const temp = await scratchDirectory();
  const clone = await checkOut(repo, 'drop', temp);
  expect(await thawCheck(['--repo', clone, '--base', 'origin/main'])).toMatchObject({
    exitCode: 1,
    report: { results: [{ name: 'orders', effect: 'prune', harms: [{ dataLoss: 'certain' }, {}] }] },
  });
  const allowing = (ALLOW_DATA_LOSS) =>
    runAction(temp, { CHECKOUT: clone, HEAD: head, KUBECONFIG: kubeconfig, ALLOW_DATA_LOSS });
  expect(await allowing('false')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/^::error .*is erased/),
  });
  expect(await allowing('true')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^::warning .*Accepted by --allow-data-loss/),
  });
});
