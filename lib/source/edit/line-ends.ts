import { diffArrays } from 'diff';
import { linesOf } from '#lib/source/trace/pieces.ts';

/** In a file with both CRLF and LF, each kept line keeps its end, and a new one takes that of the line before. */
export function withLineEndsOf(original: string, edited: string): string {
  const ends = original.match(/\r?\n/g) ?? [];
  if (new Set(ends).size < 2) return edited;
  const lines: string[] = [];
  let passed = 0;
  for (const { added, removed, value } of diffArrays(linesOf(original), linesOf(edited))) {
    for (const line of value) {
      if (!added) passed += 1;
      if (!removed) lines.push(line, ends.at(Math.min(Math.max(passed, 1), ends.length) - 1) ?? '');
    }
  }
  return lines.slice(0, -1).join('');
}
