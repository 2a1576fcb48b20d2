import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { Problem } from '#lib/base/errors/problem.ts';
import { withoutCredentials } from '#lib/base/redact/text.ts';
import { runGit } from '#lib/clients/git/run.ts';
import type { Proposed } from '#lib/workflows/changes/types.ts';

const TRACKED = 'refs/remotes/origin/';
const HEADS = 'refs/heads/';

export interface CloneOptions {
  repo: string;
  base: string;
  head: string;
  branch?: string;
}

/** Gives a command's output, or null where it fails. */
type Ask = (...args: string[]) => Promise<string | null>;

/**
 * Reads a change from the user's clone, which stays untouched. `mirror` becomes a stand-in for its origin, since
 * a CI checkout has no branch, and a developer's HEAD is not the one that owners follow. `isInDoubt` is set
 * where the base's branch is guessed, or is none that the clone knows.
 */
export async function readClone(
  options: CloneOptions,
  mirror: string,
): Promise<Proposed & { isInDoubt: boolean }> {
  const { repo } = options;
  const run = execa({ reject: false });
  const objects = await run`git -C ${repo} rev-parse --path-format=absolute --git-path objects`;
  if (objects.failed) {
    const said = objects.stderr || (objects.shortMessage ?? '');
    throw new Problem(
      'invalid',
      `${repo} is not a Git clone that can be read. Point --repo at one. Git said: ${said}`,
    );
  }
  const ask: Ask = async (...args) => {
    const { failed, stdout } = await run`git -C ${repo} ${args}`;
    return failed ? null : stdout;
  };
  const [origin, shallow, base, head, listing, originHead, named] = await Promise.all([
    ask('config', '--get', 'remote.origin.url'),
    ask('rev-parse', '--is-shallow-repository'),
    commitOf(ask, options.base, '--base'),
    commitOf(ask, options.head, '--head'),
    ask('for-each-ref', '--format=%(refname) %(objectname)', HEADS, TRACKED, 'refs/tags/'),
    ask('symbolic-ref', '--quiet', `${TRACKED}HEAD`),
    ask('rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', options.base),
  ]);
  if (!origin) {
    throw new Problem(
      'invalid',
      `${repo} has no remote named origin, by which its owners are found. Add it with git remote add.`,
    );
  }
  if (shallow === 'true') {
    throw new Problem(
      'invalid',
      `${repo} is a shallow clone, which cannot be merged or traced. Run git fetch --unshallow, or check out with fetch-depth: 0.`,
    );
  }

  const refs = originRefs(listing ?? '');
  const usual = originHead ? branchName(originHead) : null;
  const given =
    options.branch ?? (refs.has(HEADS + branchName(named ?? '')) ? branchName(named ?? '') : null);
  const branches = given ? [given] : await guessBranches(ask, base, refs, usual);
  const isInDoubt = !given || !refs.has(HEADS + given);
  for (const branch of branches) refs.set(HEADS + branch, base);
  refs.set('refs/thaw/head', head);

  await runGit(mirror, ['init', '--bare', '--quiet', '--template=']);
  await mkdir(join(mirror, 'objects/info'), { recursive: true });
  await writeFile(join(mirror, 'objects/info/alternates'), `${objects.stdout}\n`);
  await writeFile(join(mirror, 'packed-refs'), [...refs].map(([ref, id]) => `${id} ${ref}\n`).join(''));
  // Where the clone does not know origin's default branch, an owner that follows HEAD is checked rather than missed.
  await writeFile(join(mirror, 'HEAD'), `ref: ${HEADS}${usual ?? branches[0]}\n`);
  return { repository: withoutCredentials(origin), branches, base, head, isInDoubt };
}

async function commitOf(ask: Ask, ref: string, flag: string): Promise<string> {
  for (const name of [ref, `origin/${ref}`]) {
    const commit = await ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`);
    if (commit) return commit;
  }
  throw new Problem(
    'not-found',
    `${flag} ${JSON.stringify(ref)} is not a commit in the clone. Fetch it, or correct the name.`,
  );
}

function branchName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
}

/** Origin's branches and tags under their own names. Local branches stand in where none is tracked. */
function originRefs(listing: string): Map<string, string> {
  const all = listing.split('\n').flatMap((line): [string, string][] => {
    const [ref, id] = line.split(' ');
    return ref && id && ref !== `${TRACKED}HEAD` ? [[ref, id]] : [];
  });
  const tracksAny = all.some(([ref]) => ref.startsWith(TRACKED));
  return new Map(
    all.flatMap(([ref, id]) =>
      tracksAny && ref.startsWith(HEADS) ? [] : [[ref.replace(TRACKED, HEADS), id]],
    ),
  );
}

/** Only a commit was named: the default branch if it holds the commit, else every branch that does. */
async function guessBranches(
  ask: Ask,
  base: string,
  refs: Map<string, string>,
  usual: string | null,
): Promise<string[]> {
  const listing = await ask('for-each-ref', '--format=%(refname)', `--contains=${base}`, HEADS, TRACKED);
  const holding = [...new Set((listing ?? '').split('\n').map(branchName))].filter((name) =>
    refs.has(HEADS + name),
  );
  if (usual && holding.includes(usual)) return [usual];
  return holding.length > 0 ? holding : [usual ?? 'main'];
}
