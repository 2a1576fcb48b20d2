import { formatPatch, parsePatch, type StructuredPatchHunk } from 'diff';
import { Problem } from '#lib/base/errors/problem.ts';
import { MASK } from '#lib/base/redact/credentials.ts';
import { type LoadedPlan, stepAt } from './types.ts';

/** A step's diffs, each under the repository that it is for. */
export function patchOf(plan: LoadedPlan, index: number): string {
  const { targets, spec, proof } = stepAt(plan, index);
  if (proof.status === 'refuted' || targets.length === 0) {
    throw new Problem('conflict', `Step ${index + 1} has no patch that holds. See its proof.`);
  }
  const parts = targets.map(({ repository, baseCommit, diff }) => {
    const isMasked = diff.includes(MASK);
    const command = `git apply${isMasked ? ' --unidiff-zero' : ''}`;
    return `Apply with \`${command}\` in ${repository}, at ${baseCommit}.\n\n${isMasked ? withoutContext(diff) : diff}`;
  });
  return `${spec.title}\n\n${parts.join('\n')}`;
}

/** Masked lines around an edit would not match the file, so they are left out. */
function withoutContext(diff: string): string {
  const files = parsePatch(diff).map((file) => ({ ...file, hunks: file.hunks.flatMap(changedRuns) }));
  if (files.some(({ hunks }) => hunks.some(({ lines }) => lines.some((line) => line.includes(MASK))))) {
    throw new Problem(
      'conflict',
      'This step edits a line that holds a secret value, which Thaw does not hand out. Open its pull request, or make the edit by hand.',
    );
  }
  return formatPatch(files);
}

function changedRuns({ oldStart, newStart, lines }: StructuredPatchHunk): StructuredPatchHunk[] {
  const runs: StructuredPatchHunk[] = [];
  let run: StructuredPatchHunk | null = null;
  for (const line of lines) {
    if (line.startsWith(' ')) run = null;
    else if (!run && !line.startsWith('\\')) {
      run = { oldStart, newStart, oldLines: 0, newLines: 0, lines: [] };
      runs.push(run);
    }
    const [inOld, inNew] = [/^[ -]/.test(line) ? 1 : 0, /^[ +]/.test(line) ? 1 : 0];
    oldStart += inOld;
    newStart += inNew;
    if (!run) continue;
    run.lines.push(line);
    run.oldLines += inOld;
    run.newLines += inNew;
  }
  return runs;
}
