import { isJsonObject, type Json, type JsonObject } from './json.ts';
import { getAt, type Path } from './path.ts';

export function textAt(root: Json | undefined, ...path: Path): string | undefined {
  const value = getAt(root, path);
  return typeof value === 'string' ? value : undefined;
}

export function numberAt(root: Json | undefined, ...path: Path): number | undefined {
  const value = getAt(root, path);
  return typeof value === 'number' ? value : undefined;
}

export function listAt(root: Json | undefined, ...path: Path): Json[] {
  const value = getAt(root, path);
  return Array.isArray(value) ? value : [];
}

export function mapAt(root: Json | undefined, ...path: Path): JsonObject {
  const value = getAt(root, path);
  return isJsonObject(value) ? value : {};
}
