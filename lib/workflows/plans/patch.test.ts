import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { execaSync } from 'execa';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { readablePatch } from '#e2e/secrets/search.ts';
import { redactedDiff } from '#lib/base/redact/diff.ts';
import { patchOf } from './patch.ts';

const cwd = mkdtempSync(join(tmpdir(), 'thaw-patch-'));
afterAll(() => rmSync(cwd, { recursive: true }));

function download(...files) {
  const diff = redactedDiff(files.map(([before, after], at) => ({ path: `${at}.yaml`, before, after })));
  const targets = [{ repository: 'https://git.test/a/b', baseCommit: 'abc', ...diff }];
  return patchOf({ steps: [{ spec: { title: 'Keep it' }, proof: { status: 'proven' }, targets }] }, 0);
}

/** Gives the patch, after `git apply` has turned each file into what it should be. */
function applied(...files) {
  const patch = download(...files);
  const paths = files.map((_, at) => join(cwd, `${at}.yaml`));
  for (const [at, [before]] of files.entries()) {
    if (before === null) rmSync(paths[at], { force: true });
    else writeFileSync(paths[at], before);
  }
  execaSync('git', ['apply'], { cwd, input: patch });
  expect(paths.map((path) => (existsSync(path) ? readFileSync(path, 'utf8') : null))).toEqual(
    files.map(([, after]) => after),
  );
  return readablePatch(patch);
}

test.each([
  ['CRLF', 'a: hunter2\r\nsize: 2Gi\r\nb: 1\r\n', 'a: hunter2\r\nsize: 1Gi\r\nb: 1\r\n'],
  ['a flow-style line', 'a: { size: 2Gi, b: hunter2 }\n', 'a: { size: 1Gi, b: hunter2 }\n'],
  ['a removed password', 'password: hunter2\ny: 1\n', 'y: 1\n'],
  ['a removed file', 'password: hunter2\n', null],
  ['a long file', ...[1, 2].map((size) => `${'é: hunter2\n'.repeat(9000)}size: ${size}\nb: hunter2`)],
])('git applies the patch of %s, which holds no secret', (_case, before, after) => {
  expect(applied([before, after], [null, 'new: file\n'])).not.toContain('hunter2');
});

test('an edit with nothing to hide around it is a text patch', () => {
  const [before, after] = [1, 2].map((size) => `disk:\n  size: ${size}\nprobe:\n  a: hunter2\n`);
  expect(applyPatch(before, applied([before, after]))).toBe(after);
});

test('a patch that would have to hold a secret is refused', () => {
  expect(() => download(['password: hunter2\n', 'password: hunter3\n'])).toThrow(/secret value/);
});

test('for any edit, git applies the patch, and neither it nor its diff holds a value that the edit leaves', async () => {
  const same = (line) => [line, line];
  // Each entry is a line before and after the edit. The index keeps two lines from being taken for one that moved.
  const lines = [
    () => same('spec:'),
    () => same(''),
    () => same('  name: web'),
    (at) => same(`  door${at}: hunter${at}`),
    (at) => same(`  - -phunter${at} # é`),
    (at) => [1, 2].map((size) => `  size${at}: ${size}`),
    (at) => [1, 2].map((size) => `  - { size${at}: ${size}, args: [a, "b hunter${at}"] } # hunter${at}x`),
    (at) => [`  gone${at}: 1`, null],
    (at) => [null, `  added${at}: 1`],
  ];
  const edit = fc
    .tuple(
      fc.array(fc.constantFrom(...lines), { maxLength: 12 }),
      fc.constantFrom('\n', '\r\n'),
      fc.boolean(),
    )
    .map(([picked, end, isEnded]) =>
      [0, 1].map(
        (side) => picked.flatMap((line, at) => line(at)[side] ?? []).join(end) + (isEnded ? end : ''),
      ),
    )
    .filter(([before, after]) => before !== after);
  await fc.assert(
    fc.property(fc.array(edit, { minLength: 4, maxLength: 8 }), (files) => {
      expect(applied(...files)).not.toContain('hunter');
    }),
    { seed: 1, numRuns: 60 },
  );
});
