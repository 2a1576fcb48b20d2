import { expect, test } from 'vitest';
import { loadEnvironment } from './environment.ts';

test('the admin token loses the line break of its Secret, and a blank one is refused', () => {
  expect(loadEnvironment({ THAW_ADMIN_TOKEN: 'token\n' }).adminToken).toBe('token');
  expect(() => loadEnvironment({ THAW_ADMIN_TOKEN: '\n' })).toThrow('THAW_ADMIN_TOKEN must not be blank');
});
