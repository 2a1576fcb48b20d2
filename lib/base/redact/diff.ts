import { structuredPatch, type StructuredPatchHunk } from 'diff';
import { withoutValues } from './known.ts';
import { redactLines } from './lines.ts';

interface FileChange {
  path: string;
  /** Null for a new file. */
  before: string | null;
  /** Null for a removed file. */
  after: string | null;
}

/**
 * A unified diff in Git's style, safe to store and show. The files are compared as they are and masked
 * afterwards, so a changed Secret value still shows as a changed line. `secrets` are values that these files
 * feed into a Secret under any name: they are masked in the lines around an edit.
 */
export function redactedDiff({ path, before, after }: FileChange, secrets: readonly string[] = []): string {
  if (before === after) return '';
  const { hunks } = structuredPatch(path, path, before ?? '', after ?? '', undefined, undefined, {
    context: 3,
  });
  const oldLines = redactLines(path, before ?? '');
  const newLines = redactLines(path, after ?? '');
  return [
    `diff --git a/${path} b/${path}`,
    ...(before === null ? ['new file mode 100644'] : []),
    ...(after === null ? ['deleted file mode 100644'] : []),
    `--- ${before === null ? '/dev/null' : `a/${path}`}`,
    `+++ ${after === null ? '/dev/null' : `b/${path}`}`,
    ...hunks.flatMap((hunk) => formatHunk(hunk, oldLines, newLines, secrets)),
    '',
  ].join('\n');
}

function formatHunk(
  hunk: StructuredPatchHunk,
  oldLines: string[],
  newLines: string[],
  secrets: readonly string[],
): string[] {
  let oldIndex = hunk.oldStart - 1;
  let newIndex = hunk.newStart - 1;
  const body = hunk.lines.map((line) => {
    if (line.startsWith('-')) return `-${oldLines[oldIndex++]}`;
    if (line.startsWith('+')) return `+${newLines[newIndex++]}`;
    if (!line.startsWith(' ')) return line;
    // A context line is hidden when either side hides it.
    const sides = [oldLines[oldIndex++], newLines[newIndex++]];
    return ` ${withoutValues(sides.find((side) => side !== line.slice(1)) ?? line.slice(1), secrets)}`;
  });
  return [`@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`, ...body];
}

function range(start: number, length: number): string {
  return `${length === 0 ? start - 1 : start},${length}`;
}
