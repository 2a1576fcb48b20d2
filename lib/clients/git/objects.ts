import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import { Problem } from '#lib/base/errors/problem.ts';
import type { Cache } from './cache.ts';
import { GitFailure, runGit } from './run.ts';
import type { TreeEntry } from './types.ts';

const MAX_READ_BYTES = 128 * 1024 * 1024;
const TYPES: Record<string, TreeEntry['type']> = {
  '040000': 'directory',
  '120000': 'symlink',
  '160000': 'submodule',
};

export interface StoredEntry extends TreeEntry {
  id: string;
  size: number;
}

// An id names its content, so these never go stale and serve every commit.
const listings = new LRUCache<string, StoredEntry[]>({
  maxSize: 100_000,
  sizeCalculation: ({ length }) => length + 1,
});
const blobs = new LRUCache<string, Buffer>({
  maxSize: 32 * 1024 * 1024,
  sizeCalculation: ({ length }) => length + 200,
});

/** The entries of a stored directory (or of a commit's root), with paths from that directory. */
export async function listStored(
  cache: Cache,
  commit: string,
  id: string,
  recursive: boolean,
): Promise<StoredEntry[]> {
  const key = `${cache.gitDir} ${id} ${recursive}`;
  const known = listings.get(key);
  if (known) return known;
  const assembled = recursive && assemble(cache, id);
  if (assembled) return assembled;
  const listing = await cache.using([commit], async () => {
    const { text } = await runGit(cache.gitDir, [
      'ls-tree',
      '-z',
      '--long',
      ...(recursive ? ['-r', '-t'] : []),
      id,
    ]);
    if (/(^|\0)\d+ blob \w+ +BAD\t/.test(text)) throw new GitFailure('a file is corrupt');
    return text;
  });
  const entries = [...listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]+)/g)]
    .map(([, mode = '', entryId = '', size, path = '']) => ({
      path,
      type: TYPES[mode] ?? 'file',
      id: entryId,
      size: Number(size) || 0,
    }))
    // Git stores such names if asked to, and they would lead out of a checkout.
    .filter(({ path }) => !path.split('/').some((name) => name === '..' || name === '.' || name === ''));
  if (recursive) rememberDirectories(cache, id, entries);
  const wanted = recursive ? entries.filter(({ type }) => type !== 'directory') : entries;
  listings.set(key, wanted);
  return wanted;
}

/** A recursive listing holds that of every directory below, which then need no process of their own. */
function rememberDirectories(cache: Cache, id: string, entries: StoredEntry[]): void {
  const children = Map.groupBy(entries, ({ path }) => posix.dirname(path));
  for (const directory of [{ path: '.', id }, ...entries.filter(({ type }) => type === 'directory')]) {
    const own = (children.get(directory.path) ?? []).map((entry) => ({
      ...entry,
      path: posix.basename(entry.path),
    }));
    listings.set(`${cache.gitDir} ${directory.id} false`, own);
  }
}

/** A recursive listing from those of single directories, if all of them are known. */
function assemble(cache: Cache, id: string, prefix = '', found: StoredEntry[] = []): StoredEntry[] | null {
  const own = listings.get(`${cache.gitDir} ${id} false`);
  for (const entry of own ?? []) {
    if (entry.type !== 'directory') found.push({ ...entry, path: prefix + entry.path });
    else if (!assemble(cache, entry.id, `${prefix}${entry.path}/`, found)) return null;
  }
  return own ? found : null;
}

/** File contents by id, read with one process. */
export async function readStored(
  cache: Cache,
  commit: string,
  entries: StoredEntry[],
): Promise<Map<string, Buffer>> {
  if (entries.reduce((sum, { size }) => sum + size, 0) > MAX_READ_BYTES) {
    throw new Problem(
      'too-large',
      `The files at ${entries[0]?.path} in ${cache.url} exceed 128 MiB. Move large files out of the source's path.`,
    );
  }
  const found = new Map<string, Buffer>();
  for (const { id } of entries) {
    const blob = blobs.get(id);
    if (blob) found.set(id, blob);
  }
  const missing = entries.filter(({ id }) => !found.has(id));
  if (missing.length === 0) return found;
  await cache.using([commit], async () => {
    const input = missing.map(({ id }) => `${id}\n`).join('');
    const { bytes } = await runGit(cache.gitDir, ['cat-file', '--batch'], { input });
    let offset = 0;
    for (const { id, size } of missing) {
      const header = `${id} blob ${size}\n`;
      const start = offset + header.length;
      if (bytes.toString('latin1', offset, start) !== header) throw new GitFailure(`bad object ${id}`);
      const blob = Buffer.from(bytes.subarray(start, start + size));
      found.set(id, blob);
      blobs.set(id, blob);
      offset = start + size + 1;
    }
  });
  return found;
}
