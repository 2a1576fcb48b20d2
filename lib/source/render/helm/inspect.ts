import { isUtf8 } from 'node:buffer';
import { isJsonObject } from '#lib/base/kube/json.ts';
import { withSubchartsUnpacked } from '../charts/archive.ts';
import type { Files } from '../program.ts';
import type { ChartFiles } from '../types.ts';

const VARYING =
  /\b(rand[A-Z]\w*|gen[A-Z]\w+|uuidv4|now|ago|htpasswd|bcrypt|shuffle|encryptAES|keys)\b|[(|{-]\s*values\s/;
const META_SCHEMA = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/(2019-09|2020-12)\/)?schema#?$/;

export const CALLS_LOOKUP = 'The chart calls lookup, which finds nothing in this render.';

export interface InspectedChart {
  /** What Helm may be given. */
  files: Files;
  unpacked: Files;
  mayVary: boolean;
  notes: string[];
}

export async function inspectChart(chart: Files): Promise<InspectedChart> {
  const unpacked = await withSubchartsUnpacked(chart);
  const templates = [...unpacked]
    .filter(([path]) => /(^|\/)(templates\/|values\.yaml$)/.test(path))
    .map(([, bytes]) => bytes.toString());
  const notes = templates.some((text) => /\{\{[^{}]*\blookup\s/.test(text)) ? [CALLS_LOOKUP] : [];
  const mayVary = templates.some((text) => VARYING.test(text));
  const unsafe = [...unpacked].filter(
    ([path, bytes]) => path.endsWith('values.schema.json') && refersOutside(bytes),
  );
  if (unsafe.length === 0) return { files: chart, unpacked, mayVary, notes };
  // Helm would fetch whatever such a schema names, from any host or from this machine's disk.
  const files = new Map(unpacked);
  for (const [path] of unsafe) {
    files.delete(path);
    notes.push(`The values were not checked against ${path}, which refers to other documents.`);
  }
  return { files, unpacked, mayVary, notes };
}

function refersOutside(schema: Buffer): boolean {
  const hasReference = (value: unknown): boolean => {
    if (Array.isArray(value)) return value.some(hasReference);
    if (!isJsonObject(value)) return false;
    return Object.entries(value).some(([key, child]) => {
      if (typeof child !== 'string') return hasReference(child);
      if (key === '$schema') return !META_SCHEMA.test(child);
      return /^\$(ref|dynamicRef|recursiveRef)$/.test(key) && !child.startsWith('#');
    });
  };
  try {
    return hasReference(JSON.parse(schema.toString()));
  } catch {
    return true;
  }
}

export async function textFilesOf(chart: Files): Promise<ChartFiles> {
  const unpacked = await withSubchartsUnpacked(chart);
  return new Map(
    [...unpacked].filter(([, bytes]) => isUtf8(bytes)).map(([path, bytes]) => [path, bytes.toString()]),
  );
}
