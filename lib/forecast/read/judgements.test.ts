import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { getAt, parsePath } from '#lib/base/kube/path.ts';
import { argocd } from '#lib/owners/argocd/index.ts';
import { blockedBy, ownerOf, workload } from './fixture.ts';
import { underOwnSettings } from './in-place.ts';

const SIZE = 'spec.volumeClaimTemplates[0].spec.resources.requests.storage';
const SERVICE = 'spec.serviceName';
const FORCE = { 'metadata.annotations["argocd.argoproj.io/sync-options"]': 'Force=true' };
const live = workload('StatefulSet', 'db', { [SIZE]: '1Gi', [SERVICE]: 'db' });
const RULE = {
  'spec.ignoreDifferences': [
    { group: 'apps', kind: 'StatefulSet', jsonPointers: ['/spec/volumeClaimTemplates'] },
  ],
};
const RESPECTED = { ...RULE, 'spec.syncPolicy.syncOptions': ['RespectIgnoreDifferences=true'] };

async function ask(desired) {
  const changed = [SIZE, SERVICE]
    .map((path) => [path, getAt(desired, parsePath(path))])
    .filter(([path, value]) => !isDeepStrictEqual(value, getAt(live, parsePath(path))));
  const answer = blockedBy(live, Object.fromEntries(changed));
  return changed.length > 0 ? answer : { ...answer, verdict: 'accepted' };
}

const judged = async (app, refused) => underOwnSettings(refused, await argocd.moves(ownerOf(app)), ask);
const grown = blockedBy(live, { [SIZE]: '2Gi' });

test('an object that a respected ignore rule or a force flag gets through is excused', async () => {
  expect((await judged(RESPECTED, grown)).excused).toBe(true);
  expect((await judged({}, blockedBy(live, { [SIZE]: '2Gi' }, FORCE))).excused).toBe(true);
});

test.each([
  ['a rule that syncs do not respect', RULE],
  [
    'a rule behind a server-side diff',
    { ...RESPECTED, 'metadata.annotations["argocd.argoproj.io/compare-options"]': 'ServerSideDiff=true' },
  ],
])('%s excuses nothing', async (_case, app) => {
  expect(await judged(app, grown)).toEqual(grown);
});

test('an ignored field is not blamed beside another, and Git keeps its value', async () => {
  const both = blockedBy(live, { [SIZE]: '2Gi', [SERVICE]: 'pods' });
  const { fields, desired, excused } = await judged(RESPECTED, both);
  expect(fields).toEqual([{ path: SERVICE, live: 'db', desired: 'pods' }]);
  expect(desired).toEqual(both.desired);
  expect(excused).toBeUndefined();
});
