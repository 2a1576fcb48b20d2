import { expect, test } from 'vitest';
import { rightsOn } from './rights.ts';

test('an account that may patch but not update is told which dry-runs it lacks', async () => {
  const cluster = { namespaces: [], resources: async () => [], can: async (verb) => verb !== 'update' };
  expect(await rightsOn(cluster)).toEqual({
    state: 'limited',
    detail: expect.stringMatching(/Grant update on Deployment.*Replace=true/),
  });
});
