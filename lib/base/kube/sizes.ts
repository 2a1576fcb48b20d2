import type { Json } from './json.ts';
import { getAt, type Path } from './path.ts';
import { parseQuantity } from './quantity.ts';

export function sizeAt(root: Json | undefined, ...path: Path): string {
  const size = getAt(root, [...path, 'storage']);
  return typeof size === 'string' || typeof size === 'number' ? String(size) : '0';
}

/** The size that a claim, or a claim template, asks for. */
export function requestOf(claim: Json | undefined): string {
  return sizeAt(claim, 'spec', 'resources', 'requests');
}

export function isLarger(size: string, than: string): boolean {
  return (parseQuantity(size) ?? 0) > (parseQuantity(than) ?? 0);
}
