import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { Problem } from '#lib/base/errors/problem.ts';

const POLL_MS = 200;

/** Only one process at a time fetches into a cache or removes it. Readers need no lock. */
export async function withLock<Result>(
  gitDir: string,
  waitSeconds: number,
  work: () => Promise<Result>,
): Promise<Result> {
  await mkdir(dirname(gitDir), { recursive: true, mode: 0o700 });
  const release = await lock(gitDir, {
    realpath: false,
    stale: 20_000,
    retries: { retries: Math.ceil((waitSeconds * 1000) / POLL_MS), factor: 1, minTimeout: POLL_MS },
    // Losing the lock risks only a failed fetch, which is no reason to end the process.
    onCompromised: () => {},
  }).catch((cause: unknown) => {
    throw new Problem(
      'unavailable',
      `The Git cache ${gitDir} cannot be locked. Check that it is writable, then try again.`,
      { cause },
    );
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

/** Renames first, so that no reader sees half a repository. */
export async function discard(gitDir: string): Promise<void> {
  const doomed = `${gitDir}.${randomUUID()}.git`;
  await rename(gitDir, doomed).catch(() => {});
  await rm(doomed, { recursive: true, force: true });
}

/** Fetches land as packs, so the packs are all that grows. */
export async function sizeOf(gitDir: string): Promise<number> {
  const packs = join(gitDir, 'objects', 'pack');
  const names = await readdir(packs).catch(() => []);
  const stats = await Promise.all(names.map((name) => stat(join(packs, name)).catch(() => null)));
  return stats.reduce((sum, file) => sum + (file?.size ?? 0), 0);
}

/** Removes the caches beside `keep` that were used longest ago, until all fit. One that is being fetched stays. */
export async function evictAround(keep: string, maxBytes: number): Promise<void> {
  const names = (await readdir(dirname(keep))).filter((name) => name.endsWith('.git'));
  const caches = await Promise.all(
    names.map(async (name) => {
      const gitDir = join(dirname(keep), name);
      const usedAt = (await stat(gitDir).catch(() => null))?.mtimeMs ?? 0;
      return { gitDir, usedAt, size: await sizeOf(gitDir) };
    }),
  );
  let total = caches.reduce((sum, { size }) => sum + size, 0);
  for (const { gitDir, size } of caches.toSorted((a, b) => a.usedAt - b.usedAt)) {
    if (total <= maxBytes) return;
    if (gitDir === keep) continue;
    total -= await withLock(gitDir, 0, () => discard(gitDir)).then(
      () => size,
      () => 0,
    );
  }
}
