import { refOf, type KubeObject } from '#lib/base/kube/object.ts';
import type { Path } from '#lib/base/kube/path.ts';
import { locateLine } from '#lib/base/yaml/locate.ts';
import { parseObjects, type ParsedObject } from '#lib/base/yaml/objects.ts';
import type { Tree } from '#lib/clients/git/types.ts';
import type { Place } from '#lib/source/render/recipe.ts';
import type { Snapshot } from '#lib/source/render/snapshot.ts';

/** A path in a YAML file: from `holder` where the file has several objects, else from the first document. */
export interface FileSpot {
  in: 'file';
  tree: Tree;
  file: string;
  holder?: ParsedObject;
  path: Path;
}

/** A line of a file that is not YAML until it is rendered. */
export interface LineSpot {
  in: 'line';
  tree: Tree;
  file: string;
  line: number;
}

/** Where something is written. */
export type Spot = FileSpot | LineSpot | Exclude<Place, { in: 'file' }>;

export async function spotOf(snapshot: Snapshot, place: Place, below: Path = []): Promise<Spot> {
  if (place.in === 'elsewhere') return place;
  const path = [...place.path, ...below];
  if (place.in === 'owner') return { in: 'owner', path };
  const tree = await snapshot.tree(place.git);
  return (
    (place.object && (await manifestSpot(tree, place.file, place.object, path))) ??
    fileSpot(tree, place.file, path)
  );
}

export async function fileSpot(tree: Tree, file: string, path: Path): Promise<FileSpot> {
  return { in: 'file', tree, file: (await tree.stat(file))?.path ?? file, path };
}

/** The object of a manifest that became `rendered`, which may have been given a namespace. */
export function findManifest(objects: ParsedObject[], rendered: KubeObject): ParsedObject | undefined {
  const { group, kind, name, namespace } = refOf(rendered);
  const namesakes = objects.filter(({ object }) => {
    const ref = refOf(object);
    return ref.group === group && ref.kind === kind && ref.name === name;
  });
  return (
    namesakes.findLast(({ object }) => refOf(object).namespace === namespace) ??
    namesakes.findLast(({ object }) => !object.metadata.namespace || !namespace)
  );
}

export async function manifestSpot(
  tree: Tree,
  file: string,
  object: KubeObject,
  path: Path,
): Promise<FileSpot | null> {
  const holder = findManifest(parseObjects((await tree.read(file)) ?? '').objects, object);
  return holder ? { ...(await fileSpot(tree, file, path)), holder } : null;
}

export async function lineOf(spot: FileSpot | LineSpot): Promise<number> {
  if (spot.in === 'line') return spot.line;
  const { tree, file, holder, path } = spot;
  return locateLine((await tree.read(file)) ?? '', [...(holder?.path ?? []), ...path], holder?.document);
}
