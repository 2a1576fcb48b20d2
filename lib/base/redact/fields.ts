import { isDeepStrictEqual } from 'node:util';
import type { Field } from '#lib/base/kube/field.ts';
import { isJsonObject, type Json } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { getAt, parsePath, startsWith, type Path } from '#lib/base/kube/path.ts';
import { namesCredential } from './credentials.ts';
import { MASK, type Redacted } from './mask.ts';
import { withoutNeighbours } from './neighbours.ts';
import { maskCredentials } from './text.ts';

interface Comparison {
  live: KubeObject | null;
  desired: KubeObject | null;
  fields: readonly Field[];
  secretPaths?: readonly Path[];
}

const SECRET_DATA = new Set<unknown>(['data', 'stringData']);
const COPIES_OF_THE_OBJECT = new Set<unknown>([
  'kubectl.kubernetes.io/last-applied-configuration',
  'kapp.k14s.io/original',
]);

/**
 * The fields as they may be shown. Secret data and credentials are masked, and so is all of a command or an
 * environment value but the part that changes. Ordinary values stay exact, and null stays null.
 */
export function redactFields(comparison: Comparison): Redacted<Field>[] {
  return maskSecrets(comparison).map(
    (field, index) =>
      withoutNeighbours(field, comparison.fields[index] ?? field, comparison) as Redacted<Field>,
  );
}

/** Whether any of the fields holds a value that is known or recognised as secret. */
export function holdsSecret(comparison: Comparison): boolean {
  return !isDeepStrictEqual(maskSecrets(comparison), comparison.fields);
}

function maskSecrets({ live, desired, fields, secretPaths = [] }: Comparison): Field[] {
  const objects = [live, desired].filter((object) => object !== null);
  return fields.map((field) => {
    const path = parsePath(field.path);
    // Both objects are asked, so a value is hidden even when only one side names it as a credential.
    const hidden = path.some((key, depth) =>
      objects.some((object) =>
        hides(getAt(object, path.slice(0, depth)), key, depth === path.length - 1, field),
      ),
    );
    const isSecret = secretPaths.some((secret) => startsWith(path, secret) || startsWith(secret, path));
    const redact = (value: Json): Json => (hidden || isSecret ? maskLeaves(value) : redactTree(value));
    return { ...field, live: redact(field.live), desired: redact(field.desired) };
  });
}

function hides(
  parent: Json | undefined,
  key: Path[number],
  isLast: boolean,
  { live, desired }: Field,
): boolean {
  return hidesSubtree(parent, key) || (isLast && [live, desired].some((value) => hidesLeaf(key, value)));
}

function hidesSubtree(parent: Json | undefined, key: Path[number]): boolean {
  if (COPIES_OF_THE_OBJECT.has(key)) return true;
  if (Array.isArray(parent)) {
    const flag = parent[Number(key) - 1];
    return typeof flag === 'string' && /^--?[\w.-]+$/.test(flag) && namesCredential(flag);
  }
  if (!isJsonObject(parent)) return false;
  if (parent.kind === 'Secret' && SECRET_DATA.has(key)) return true;
  return key === 'value' && typeof parent.name === 'string' && namesCredential(parent.name);
}

/** A map under a name such as `secret` is a reference to one, and a boolean is a switch. */
function hidesLeaf(key: Path[number], value: Json): boolean {
  return (typeof value === 'string' || typeof value === 'number') && namesCredential(String(key));
}

function redactTree(value: Json): Json {
  if (typeof value === 'string') return maskCredentials(value);
  return mapChildren(value, (child, key) =>
    hidesSubtree(value, key) || hidesLeaf(key, child) ? maskLeaves(child) : redactTree(child),
  );
}

function maskLeaves(value: Json): Json {
  return typeof value === 'object' ? mapChildren(value, maskLeaves) : MASK;
}

function mapChildren(value: Json, map: (child: Json, key: Path[number]) => Json): Json {
  if (Array.isArray(value)) return value.map(map);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, map(child ?? null, key)]));
}
