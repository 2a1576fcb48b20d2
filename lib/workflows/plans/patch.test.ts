import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { redactedDiff } from '#lib/base/redact/diff.ts';
import { patchOf } from './patch.ts';

function planFor(before, after) {
  const target = {
    repository: 'https://git.test/a/b',
    baseCommit: 'abc',
    diff: redactedDiff({ path: 'values.yaml', before, after }),
  };
  return { steps: [{ spec: { title: 'Keep it' }, proof: { status: 'proven' }, targets: [target] }] };
}

function applied(before, patch) {
  const cwd = mkdtempSync(join(tmpdir(), 'thaw-patch-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'values.yaml'), before);
  const [, command] = /`git (.*?)`/.exec(patch);
  execaSync('git', command.split(' '), { cwd, input: patch });
  return readFileSync(join(cwd, 'values.yaml'), 'utf8');
}

test.each([
  ['a changed line', 'a: 1\nsize: 2Gi\nb: 2\n', 'a: 1\nsize: 1Gi\nb: 2\n'],
  ['CRLF', 'a: 1\r\nsize: 2Gi\r\n', 'a: 1\r\nsize: 1Gi\r\n'],
  [
    'a changed line beside a password',
    'password: hunter2\nsize: 2Gi\nb: 2\n',
    'password: hunter2\nsize: 1Gi\nb: 2\n',
  ],
  [
    'lines added and removed around a password',
    'x: 1\npassword: hunter2\ny: 1\n',
    'password: hunter2\ny: 1\nz: 1\n',
  ],
])('git applies the patch of %s, which holds no secret', (_case, before, after) => {
  const patch = patchOf(planFor(before, after), 0);
  expect(patch).not.toContain('hunter2');
  expect(applied(before, patch)).toBe(after);
});

test('a patch that would have to hold a secret is refused', () => {
  expect(() => patchOf(planFor('password: hunter2\n', 'password: hunter3\n'), 0)).toThrow(/secret value/);
});
