import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { transitions } from './transitions.ts';

const web = { group: 'apps', kind: 'Deployment', namespace: 'shop', name: 'web', cause: 'immutable-field' };
const known = (extra = {}) => ({
  ...web,
  reportedCause: web.cause,
  status: 'open',
  attempt: 'a',
  retries: 0,
  revisions: ['r1'],
  ...extra,
});
const failing = (extra = {}) => ({ type: 'failing', failures: [web], attempt: 'a', retries: 0, ...extra });
const types = (incidents, evidence) => transitions(incidents, evidence, ['r1']).map(({ type }) => type);

test.each([
  ['the same status seen twice changes nothing', known(), failing(), []],
  ['a retry adds to the incident', known(), failing({ retries: 1 }), ['retry']],
  ['a new failing revision adds to the incident', known(), failing({ attempt: 'b' }), ['fail-again']],
  [
    'a message without a namespace is the same object',
    known(),
    failing({ failures: [{ ...web, namespace: null }] }),
    [],
  ],
  ['another namespace is another incident', known({ namespace: 'blog' }), failing(), ['open']],
  [
    'another cause is another incident',
    known(),
    failing({ failures: [{ ...web, cause: 'rbac' }] }),
    ['open'],
  ],
  ['a failure that returns reopens', known({ status: 'resolved', attempt: null }), failing(), ['reopen']],
  [
    'a resolved failure that the next commit only brings into view stays resolved',
    known({ status: 'resolved', attempt: null }),
    failing({ isOutdated: true }),
    [],
  ],
  [
    'a later failure reopens although the source has moved on from it too',
    known({ status: 'resolved', attempt: null, revisions: ['r0'] }),
    failing({ isOutdated: true }),
    ['reopen'],
  ],
  [
    'a message that names no object stays with the incident whose object was found since',
    known(),
    failing({ retries: 1, failures: [{ ...web, group: null, kind: null, namespace: null, name: null }] }),
    ['retry'],
  ],
  [
    'a message that names no object is another incident beside one that names it',
    known(),
    failing({ failures: [web, { ...web, name: null }] }),
    ['open'],
  ],
  [
    'an old status does not reopen what the live object resolved',
    known({ status: 'resolved' }),
    failing(),
    [],
  ],
  [
    'a dismissed failure that goes on stays dismissed',
    known({ status: 'dismissed' }),
    failing({ attempt: 'b' }),
    ['fail-again'],
  ],
  [
    'a dismissed failure that stopped and returns reopens',
    known({ status: 'dismissed', attempt: null }),
    failing(),
    ['reopen'],
  ],
  ['being in sync resolves', known({ status: 'verifying' }), { type: 'in-sync' }, ['resolve']],
  [
    'being in sync says nothing of a requested change',
    known({ reportedCause: 'change-request' }),
    { type: 'in-sync' },
    [],
  ],
  ['a pause between attempts resolves nothing', known(), { type: 'undecided' }, []],
])('%s', (_sentence, incident, evidence, expected) => {
  expect(types([incident], evidence)).toEqual(expected);
});

test('a failure that is already known never opens a second incident', async () => {
  const incident = fc.record({
    status: fc.constantFrom('open', 'acknowledged', 'fixing', 'verifying', 'resolved', 'dismissed'),
    attempt: fc.constantFrom('a', 'b', null),
    retries: fc.nat(9),
  });
  await fc.assert(
    fc.property(incident, fc.constantFrom('a', 'c'), fc.nat(9), (stored, attempt, retries) => {
      expect(types([known(stored)], failing({ attempt, retries }))).not.toContain('open');
    }),
    { seed: 2 },
  );
});
