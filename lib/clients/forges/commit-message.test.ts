import { expect, it } from 'vitest';
import { composeCommitMessage } from './commit-message.ts';

const settings = { author: { name: 'Thaw', email: 'thaw@example.com' }, signOff: false };

it('adds nothing when nobody asked', () => {
  expect(composeCommitMessage('Keep it\n\nWhy.\n', null, settings)).toBe('Keep it\n\nWhy.\n');
});

it('lets neither a name nor an address add a trailer', () => {
  const requester = { name: 'a <b>\nSigned-off-by: c', email: 'a@example.com>\nCloses: 1' };
  expect(composeCommitMessage('Keep it', requester, settings)).toBe(
    'Keep it\n\nRequested-by: a b Signed-off-by: c\n',
  );
});

it('closes no issue', () => {
  expect(composeCommitMessage('Keep "fixes #1"', null, settings)).not.toMatch(/fixes|#1/);
});
