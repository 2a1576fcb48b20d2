import type { Path } from './path.ts';

/** The path as a JSON pointer (RFC 6901). */
export function pointerTo(path: Path): string {
  return path.map((segment) => `/${pointerSegment(segment)}`).join('');
}

export function pointerSegment(segment: string | number): string {
  return String(segment).replaceAll('~', '~0').replaceAll('/', '~1');
}
