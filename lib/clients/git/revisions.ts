import semver from 'semver';
import { Problem } from '#lib/base/errors/problem.ts';
import { isCommitHash, type Cache } from './cache.ts';
import type { ResolvedRevision } from './types.ts';

const BRANCHES = 'refs/heads/';
const TAGS = 'refs/tags/';

export function isRefName(name: string): boolean {
  return /^[^-/.]/.test(name) && !/[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/[/.]|[/.]$/u.test(name);
}

/** The highest version in a range, which may be spelt as Helm and Argo CD allow: with commas. */
export function newestInRange(versions: string[], range: string): string | null {
  const byVersion = new Map(
    versions
      .filter((text) => /^v?\d+(\.\d+){0,2}([-+].*)?$/.test(text))
      .map((text) => [semver.coerce(text, { includePrerelease: true })?.version ?? '', text]),
  );
  const includePrerelease = /\d-\w/.test(range);
  const newest = semver.maxSatisfying([...byVersion.keys()], range.replaceAll(',', ' '), {
    includePrerelease,
  });
  return byVersion.get(newest ?? '-') ?? null;
}

async function listRefs(
  cache: Cache,
  patterns: string[],
): Promise<{ commits: Map<string, string>; head?: string }> {
  const listing = await cache.listRefs(patterns);
  // An annotated tag's `^{}` line follows its own, and so wins.
  const lines = listing.matchAll(/^([\da-f]+)\t(.+?)(?:\^\{\})?$/gm);
  return {
    commits: new Map([...lines].map(([, commit = '', ref = '']) => [ref, commit])),
    head: /^ref: (\S+)\tHEAD$/m.exec(listing)?.[1],
  };
}

export async function fetchRef(cache: Cache, ref: string): Promise<string | null> {
  if (!isRefName(ref)) throw new Problem('invalid', `${JSON.stringify(ref)} is not a name that Git allows.`);
  const commit = (await listRefs(cache, [ref])).commits.get(ref);
  return commit ? ((await cache.find(commit)) ?? cache.fetch(ref)) : null;
}

export async function resolveRevision(cache: Cache, revision: string): Promise<ResolvedRevision> {
  const name = revision.trim() || 'HEAD';
  if (isCommitHash(name) && name.length === 40)
    return { commit: cache.had(name) ? name : await cache.ensure(name), branch: null };
  if (!isRefName(name) && !semver.validRange(name.replaceAll(',', ' '))) {
    throw new Problem(
      'invalid',
      `${JSON.stringify(revision)} is not a branch, tag, commit or version range. Correct the owner's revision.`,
    );
  }
  const { commits, head } = await listRefs(cache, [
    'HEAD',
    `${BRANCHES}*`,
    `${TAGS}*`,
    ...(name.startsWith('refs/') ? [name] : []),
  ]);
  const tags = [...commits.keys()].filter((ref) => ref.startsWith(TAGS)).map((ref) => ref.slice(TAGS.length));
  const candidates = [name === 'HEAD' ? (head ?? name) : name, BRANCHES + name, TAGS + name];
  const ref =
    candidates.find((candidate) => commits.has(candidate)) ?? TAGS + (newestInRange(tags, name) ?? '');
  const tip = commits.get(ref);
  if (tip) {
    return {
      commit: cache.had(tip) ? tip : ((await cache.find(tip)) ?? (await cache.fetch(ref))),
      branch: ref.startsWith(BRANCHES) ? ref.slice(BRANCHES.length) : null,
    };
  }
  if (isCommitHash(name)) return { commit: await cache.ensure(name), branch: null };
  throw new Problem(
    'not-found',
    `${cache.url} has no branch or tag that matches ${JSON.stringify(name)}. Push one, or correct the owner's revision.`,
  );
}
