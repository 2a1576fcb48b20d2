import { parsePath, type Path, startsWith } from '#lib/base/kube/path.ts';
import type { Diagnosis } from './types.ts';

export function culpritPaths({ fields }: Diagnosis): Path[] {
  return fields.map(({ path }) => parsePath(path));
}

export function hasCulpritUnder(blocked: Diagnosis, ...prefix: Path): boolean {
  return culpritPaths(blocked).some((path) => startsWith(path, prefix));
}

export function listCulprits({ fields }: Diagnosis): string {
  return fields.map(({ path }) => path).join(', ') || 'the changed fields';
}
