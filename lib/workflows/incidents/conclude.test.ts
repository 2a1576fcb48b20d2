import { expect, test } from 'vitest';
import { addedLabel, ownerOf, workload } from '#lib/remedies/fixture.ts';
import { conclude, wasMended, whyNoLonger } from './conclude.ts';

test('a newer commit is said to pass only when the cluster does not refuse it', () => {
  const latest = addedLabel(workload('Deployment', 'web'));
  expect(whyNoLonger({ ...latest, verdict: 'accepted' })).toContain('should pass');
  expect(whyNoLonger({ ...latest, verdict: 'invalid', message: 'no image' })).toBe(
    'A newer commit changes the object again. The cluster refuses Deployment shop/web for another reason: no image',
  );
});

test.each([
  ['Synced', 'accepted', true],
  ['Synced', 'immutable', false],
  ['OutOfSync', 'accepted', false],
])(
  'a Failed phase that reads %s, of an object that is %s, was mended by hand: %s',
  (status, verdict, expected) => {
    const owner = ownerOf({
      'status.sync': { status, revision: 'a' },
      'status.operationState': { phase: 'Failed', syncResult: { revision: 'a' } },
    });
    expect(wasMended({ ...addedLabel(workload('Deployment', 'web')), verdict }, owner)).toBe(expected);
  },
);

test.each([
  ['an outage', true, 'failed'],
  ['no right to it', undefined, 'not-blocked'],
])(
  'a dry-run that met %s, and from which nothing could be inferred, is asked again only after an outage',
  async (_case, outage, type) => {
    const object = { group: 'example.com', kind: 'Database', namespace: 'shop', name: 'orders' };
    const diagnoses = [{ object, verdict: 'unknown', basis: 'inferred', outage, message: 'No verdict.' }];
    const attempted = { diagnoses, render: { notes: [], hooks: [] } };
    expect(await conclude({}, { attempted }, { ...object, wanted: null, fields: [] })).toMatchObject({
      type,
    });
  },
);
