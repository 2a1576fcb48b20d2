import { expect, onTestFinished, test } from 'vitest';
import { repositoryKey } from '#lib/clients/git/url.ts';
import { seedTeam } from '#lib/server/api/fixture-team.ts';
import { startApi } from '#lib/server/api/fixture.ts';
import { pollProject } from '#lib/workflows/checks/server/poll.ts';
import { runCheck } from '#lib/workflows/checks/server/run.ts';
import { startGithub } from '../forges/stand-ins/github.ts';
import { startGitlab } from '../forges/stand-ins/gitlab.ts';

test.each([
  ['GitHub', () => startGithub('token')],
  ['GitLab', startGitlab],
])(
  'on the %s stand-in, a stranger learns nothing of a cluster, and Thaw writes only where it may push',
  async (_name, start) => {
    await using forge = await start();
    const api = await startApi({
      env: { FORGE_SECRET: forge.secret },
      settings: { forges: [{ ...forge.settings, url: forge.url, requestsPerSecond: 1000 }] },
    });
    onTestFinished(() => api.stop());
    const { runtime } = api;
    const { store } = forge;
    const { key, url } = runtime.forges.project(`${forge.url}/${forge.path}`)!;
    await runtime.db.owner.update({
      where: { id: (await seedTeam(runtime, 'payments')).owners },
      data: { sources: [{ repository: url }], repositories: [repositoryKey(url)] },
    });

    async function opened(author) {
      await store.repository.git('branch', `by-${author}`, 'main');
      const pull = store.add({ head: `by-${author}`, base: 'main', title: 'A change', body: '', author });
      await pollProject(runtime, key);
      return {
        pull,
        check: await runtime.db.check.findFirst({ where: { project: key, number: pull.number } }),
      };
    }
    async function written({ pull, check }) {
      store.statuses.clear();
      await runCheck(runtime, check.id);
      return [
        ...pull.comments.map(({ body }) => body),
        ...store.statuses.values().map(({ description }) => description),
      ];
    }

    // Thaw has no cluster here, which is what each check has to tell.
    store.access.isPublic = true;
    expect(await written(await opened(forge.person))).toEqual(
      Array(2).fill(expect.stringContaining('cannot be read')),
    );
    expect(await written(await opened(forge.reader))).toEqual([
      expect.not.stringContaining('cannot be read'),
      'Not judged.',
    ]);

    const queued = await opened('earlier');
    await forge.disown();
    expect(await written(queued)).toEqual([]);
    expect((await api.admin.get(`/checks/${queued.check.id}`)).summary).toContain('may not push');
    expect((await opened('later')).check).toBeNull();
  },
);
