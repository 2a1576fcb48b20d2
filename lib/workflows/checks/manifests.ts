import { diagnoseAll } from '#lib/analysis/diagnose/diagnose.ts';
import { Problem } from '#lib/base/errors/problem.ts';
import { type KubeObject, refOf } from '#lib/base/kube/object.ts';
import { setAt } from '#lib/base/kube/path.ts';
import { parseObjects } from '#lib/base/yaml/objects.ts';
import type { Cluster } from '#lib/clients/cluster/types.ts';
import { type CheckError, type CheckReport, type CheckResult, resultOf } from './report.ts';

export interface ManifestFile {
  name: string;
  text: string;
}

interface Options {
  /** For objects that name none. */
  namespace?: string;
}

interface Manifests {
  objects: { object: KubeObject; file: string; line: number }[];
  errors: CheckError[];
}

/** Judges every object of the files. `cluster` is a `Problem` where there is none to ask. */
export async function checkManifests(
  cluster: Cluster | Problem,
  files: ManifestFile[],
  { namespace }: Options = {},
): Promise<CheckReport> {
  const parsed = files.map(parseFile);
  const errors = parsed.flatMap((manifests) => manifests.errors);
  const found = parsed.flatMap((manifests) => manifests.objects);
  const objects = found.map(({ object }) =>
    object.metadata.namespace ? object : setAt(object, ['metadata', 'namespace'], namespace),
  );

  let results: CheckResult[];
  if (cluster instanceof Problem) {
    errors.push({ file: null, line: null, message: cluster.message });
    results = objects.map(notAsked);
  } else {
    results = (await diagnoseAll(cluster, objects, undefined, { alongside: objects })).map(resultOf);
  }
  return {
    results: results.map((result, index) => ({
      ...result,
      file: found[index]?.file,
      line: found[index]?.line,
    })),
    errors,
  };
}

function parseFile({ name: file, text }: ManifestFile): Manifests {
  const unusable = (message: string): Manifests => ({ objects: [], errors: [{ file, line: null, message }] });
  try {
    const { objects, errors } = parseObjects(text);
    if (objects.length + errors.length === 0) {
      return unusable('It holds no Kubernetes objects. Check that the manifests were rendered.');
    }
    return {
      objects: objects.map(({ object, line }) => ({ object, file, line })),
      errors: errors.map(({ line, message }) => ({ file, line, message })),
    };
  } catch (error) {
    if (error instanceof Problem) return unusable(error.message);
    throw error;
  }
}

function notAsked(object: KubeObject): CheckResult {
  const { kind, name, namespace } = refOf(object);
  return {
    kind,
    name,
    namespace,
    verdict: 'unknown',
    fields: [],
    inferredFields: [],
    action: null,
    message: null,
  };
}
