import type { KubeObject } from '#lib/base/kube/object.ts';
import { requireDirectory } from '#lib/source/render/directory.ts';
import { findKustomization } from '#lib/source/render/kustomize/file.ts';
import type { PostProcess, ReadTree, Recipe, Source } from '#lib/source/render/recipe.ts';
import type { WorkspaceRevision } from '#lib/source/workspace/types.ts';
import { carriersOf } from '../flux/carriers.ts';
import { readOnce } from '../flux/data.ts';
import { commitOf } from '../flux/revisions.ts';
import { scan } from '../flux/scan.ts';
import { siblingSources, type Ground } from '../flux/siblings.ts';
import { gitLocationOf, requireSource, sourceRefAt, whyNoGit } from '../flux/sources.ts';
import type { LiveOwner } from '../types.ts';
import { markerKey } from './markers.ts';
import { forceNotes } from './moves/force.ts';
import { revisionOf } from './observe.ts';
import { HOOK_ROLE, hookKustomization } from './recipe/hooks.ts';
import { includedResources, includesOf, whyOnlyIncluded, type Include } from './recipe/includes.ts';
import { kustomizeOptions } from './recipe/options.ts';
import { substitutionOf } from './recipe/variables.ts';
import { directoryOf, specOf } from './spec.ts';

export async function recipe(owner: LiveOwner, at: WorkspaceRevision, readTree: ReadTree): Promise<Recipe> {
  const { object } = owner;
  const source = await requireSource(owner, sourceRefAt(object, 'spec', 'sourceRef'));
  const git = gitLocationOf(source, at === 'attempted' ? commitOf(revisionOf(object)) : null);
  const isGit = source.kind === 'GitRepository';
  return {
    sources: isGit
      ? await gitSources(object, { source, git }, await includesOf(owner, source, at), readTree)
      : [{ type: 'opaque', git: null, path: directoryOf(object), reason: whyNoGit(source) }],
    namespace: null,
    substitution: isGit ? await substitutionOf(owner) : undefined,
    carriers: isGit ? await carriersOf(object, (ref) => readOnce(owner, ref)) : [],
    postProcess: metadataOf(object),
    roles: [HOOK_ROLE],
    siblingFor: hookKustomization(object, git),
    notes: forceNotes(object),
  };
}

async function gitSources(
  owner: KubeObject,
  { source, git }: Ground,
  mounts: Include[],
  readTree: ReadTree,
): Promise<Source[]> {
  const tree = await readTree(git);
  const reason = await whyOnlyIncluded(mounts, tree, directoryOf(owner));
  if (reason) return [{ type: 'opaque', git, path: directoryOf(owner), reason }];
  const path = await requireDirectory(tree, directoryOf(owner));
  const resources = (await findKustomization(tree, path))
    ? undefined
    : [...(await scan(tree, path, source)), ...(await includedResources(mounts, path, readTree))];
  return [
    {
      type: 'kustomize',
      git,
      path,
      resources,
      mounts,
      options: await kustomizeOptions(specOf(owner), tree, path),
      newPatches: { in: 'owner', path: ['spec', 'patches'] },
      loadFromAnywhere: true,
      kubeVersion: null,
      apiVersions: [],
    },
    ...(await siblingSources(owner, { source, git }, readTree)),
  ];
}

function metadataOf(owner: KubeObject): PostProcess[] {
  const { name, namespace = '' } = owner.metadata;
  const { labels, annotations } = specOf(owner).commonMetadata;
  const path = ['spec', 'commonMetadata'];
  return [
    {
      labels: {
        value: { [markerKey('name')]: name, [markerKey('namespace')]: namespace },
        from: { in: 'elsewhere', description: "Flux's owner labels" },
      },
      onCrds: true,
    },
    {
      labels: { value: labels, from: { in: 'owner', path: [...path, 'labels'] } },
      ...(Object.keys(annotations).length > 0 && {
        annotations: { value: annotations, from: { in: 'owner', path: [...path, 'annotations'] } },
      }),
      onCrds: true,
    },
  ];
}
