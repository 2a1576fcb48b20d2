import { ifReadable } from '#lib/base/errors/problem.ts';
import { textAt } from '#lib/base/kube/read.ts';
import type { Moves } from '../../moves.ts';
import type { LiveOwner } from '../../types.ts';
import { installationOf } from '../installation.ts';
import { prunes } from '../sync-options.ts';
import { force } from './force.ts';
import { runFirst } from './hook.ts';
import { ignore } from './ignore.ts';
import { forces, ignores } from './in-place.ts';
import { checkProject } from './project.ts';
import { diffsOnServer, turnOffServerSideDiff } from './server-side-diff.ts';
import { checkSyncSettings } from './sync-settings.ts';

export async function moves(owner: LiveOwner): Promise<Moves> {
  const { object: app, home } = owner;
  const { namespace } = await installationOf(owner);
  const name = textAt(app, 'spec', 'project') ?? 'default';
  const [project, parameters] = await Promise.all([
    ifReadable(home.get({ group: 'argoproj.io', kind: 'AppProject', namespace, name })),
    ifReadable(home.get({ group: '', kind: 'ConfigMap', namespace, name: 'argocd-cmd-params-cm' })),
  ]);
  return {
    prunes: (blocked) => prunes(app, blocked),
    force: (blocked) => force(app, blocked),
    ignore: (blocked, paths, position) => ignore(app, blocked, paths, position),
    runFirst,
    forces: (desired, live, refused) => forces(app, desired, live, refused),
    ignores: (desired, live) => ignores(app, desired, live),
    clearTheWay: diffsOnServer(app, app, parameters) ? turnOffServerSideDiff(app) : undefined,
    review: (proposal) => [
      ...checkProject(proposal, project),
      ...checkSyncSettings(proposal, { app, project, parameters }),
    ],
  };
}
