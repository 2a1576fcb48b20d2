import { Problem } from '#lib/base/errors/problem.ts';
import { newestInRange } from '#lib/clients/git/revisions.ts';

export function isExactVersion(version: string): boolean {
  return /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(version);
}

export function chooseVersion(versions: string[], wanted: string, chart: string): string {
  const version = versions.includes(wanted) ? wanted : newestInRange(versions, wanted || '*');
  if (version) return version;
  throw new Problem(
    'not-found',
    `${chart} has no version that matches ${JSON.stringify(wanted)}. Publish one, or correct the name and the version.`,
  );
}
