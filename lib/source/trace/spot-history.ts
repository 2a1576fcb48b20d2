import type { Json } from '#lib/base/kube/json.ts';
import { parseDocuments } from '#lib/base/yaml/documents.ts';
import { readAt } from '#lib/base/yaml/embedded.ts';
import { parseObjects, type ParsedObject } from '#lib/base/yaml/objects.ts';
import type { Commit } from '#lib/clients/git/types.ts';
import { agreesAt, alignPath } from './leaves.ts';
import { findManifest, lineOf, type FileSpot } from './spot.ts';

const MAX_STEPS = 1000;

/** A spot's object or document as one commit has it. `root` is missing where the YAML is broken. */
interface Version {
  commit: string;
  file: string;
  root?: Json;
  holder?: ParsedObject;
}

/**
 * The commit that gave a spot its value. It compares values, not lines, so it sees past reformatting,
 * moved files and merges, and finds the commit that removed a field.
 */
export async function commitOfSpot(spot: FileSpot): Promise<Commit> {
  const { repository, commit } = spot.tree;
  let version = await versionAt(spot, commit, spot.file);
  const model = version?.root ?? null;
  const agrees = (other: Version | undefined): boolean =>
    other?.root !== undefined && agreesAt(model, other.root, spot.path);
  const isScalar = !['object', 'undefined'].includes(typeof readAt(model, spot.path));
  let culprit: Commit | undefined;
  for (let steps = 0; version && steps < MAX_STEPS; steps += 1) {
    // Blame passes in one step all the commits that only touched other lines.
    const blamed: Version | undefined =
      isScalar && agrees(version) ? await lastTouched(spot, model, version) : undefined;
    const { commit: from, file, root }: Version = blamed && agrees(blamed) ? blamed : version;
    const [last] = await repository.log(from, { paths: [file], limit: 1 });
    if (!last) break;
    if (root !== undefined) culprit = last;
    const earlier = await Promise.all(
      last.parents.map(
        async (parent) => (await versionAt(spot, parent, file)) ?? movedFrom(spot, parent, last.hash),
      ),
    );
    version = earlier.find(agrees) ?? earlier.find((other) => other && other.root === undefined);
  }
  return culprit ?? repository.commit(commit);
}

async function lastTouched(
  spot: FileSpot,
  model: Json,
  { commit, file, root, holder }: Version,
): Promise<Version | undefined> {
  const { repository } = spot.tree;
  const tree = repository.tree({ commit, branch: null });
  const line = await lineOf({ in: 'file', tree, file, holder, path: alignPath(model, root, spot.path) });
  const blamed = await repository.blame(commit, file, line);
  return versionAt(spot, blamed.commit.hash, blamed.file);
}

async function versionAt(spot: FileSpot, commit: string, file: string): Promise<Version | undefined> {
  const text = await spot.tree.repository.tree({ commit, branch: null }).read(file);
  if (text === null) return undefined;
  if (!spot.holder) {
    const [first = { value: null }] = parseDocuments(text);
    return { commit, file, root: first.value };
  }
  const { objects, errors } = parseObjects(text);
  const holder = findManifest(objects, spot.holder.object);
  const isBroken = errors.some(({ value }) => value === undefined);
  return holder || isBroken ? { commit, file, holder, root: holder?.object } : undefined;
}

async function movedFrom(spot: FileSpot, parent: string, commit: string): Promise<Version | undefined> {
  const changed = await spot.tree.repository.changedFiles(parent, commit);
  const shared = (file: string): number =>
    file.split('/').filter((part) => spot.file.split('/').includes(part)).length;
  const candidates = changed
    .filter((file) => /\.(?:ya?ml|json)$/.test(file))
    .toSorted((a, b) => shared(b) - shared(a));
  for (const file of candidates) {
    const version = await versionAt(spot, parent, file);
    if (version?.root !== undefined && !(await versionAt(spot, commit, file))) return version;
  }
  return undefined;
}
