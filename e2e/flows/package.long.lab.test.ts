import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '#lib/base/config/package-root.ts';
import { OWN_APPS_ONLY, startThaw } from '../thaw/index.ts';
import { breakApp } from './fixtures.ts';

async function tarball(folder) {
  await execa({ cwd: PACKAGE_ROOT })`npm pack --ignore-scripts --pack-destination ${folder}`;
  return join(folder, (await execa({ cwd: folder })`ls`).stdout);
}

test.for([
  ["npm pack's tarball", tarball],
  ['the newest commit, by a Git URL', () => `git+file://${PACKAGE_ROOT}`],
])(
  'installed from %s, Thaw serves its pages and does the main job',
  { timeout: 900_000 },
  async ([, source], { onTestFinished }) => {
    const folder = await mkdtemp(join(tmpdir(), 'thaw-package-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    await execa({ cwd: folder })`npm install --prefer-offline --no-audit --prefix . ${await source(folder)}`;

    const executable = join(folder, 'node_modules/.bin/thaw');
    const [thaw, { app, repo }] = await Promise.all([
      startThaw({ executable, settings: OWN_APPS_ONLY }),
      breakApp(),
    ]);
    onTestFinished(() => Promise.all([thaw.stop(), app.remove()]));
    const { id } = await thaw.incident(app.name);
    const page = await (await fetch(`${thaw.url}/incidents/${id}`)).text();
    const [script] = /\/_next\/static\/[^"]+\.js/.exec(page);
    expect((await fetch(thaw.url + script)).status).toBe(200);

    const plan = await thaw.plan(id, 'keep-live');
    await thaw.post(`/plans/${plan.id}/open`);
    await repo.merge(await thaw.pullRequest(plan.id));
    await thaw.incident(app.name, ({ status }) => status === 'resolved');
  },
);
