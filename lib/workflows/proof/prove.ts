import { Problem } from '#lib/base/errors/problem.ts';
import { describeRef } from '#lib/base/kube/object.ts';
import { redactText } from '#lib/base/redact/text.ts';
import type { Proposal } from '#lib/owners/moves.ts';
import type { ProofCheck, StepSpec } from '#lib/owners/step.ts';
import type { LiveOwner } from '#lib/owners/types.ts';
import type { Proof } from '#lib/remedies/types.ts';
import { Impossible } from '#lib/source/edit/draft.ts';
import type { Change } from '#lib/source/edit/types.ts';
import { compareRenders } from '#lib/source/workspace/differences.ts';
import type { Render, Workspace } from '#lib/source/workspace/types.ts';
import { checkByDryRun } from './dry-runs.ts';
import { checkSideEffects } from './side-effects.ts';

const RENDERS = 'The edited source renders';
const STATUSES = { failed: 'refuted', unknown: 'unproven', passed: 'proven' } as const;

interface Claim {
  owner: LiveOwner;
  /** Is left with the step's edits. */
  workspace: Workspace;
  step: StepSpec;
  /** For a preview: the workspace has the earlier steps' edits, and the cluster does not yet. */
  assumeEarlierSteps: boolean;
}

export interface Proven {
  proof: Proof;
  /** What the reviewer should know or do. */
  notes: string[];
  /** What to apply by hand, when the place to edit is not in Git. */
  manualPatch: string | null;
}

/** Makes the step's edits, renders them, and checks the result against the cluster and the owner's settings. */
export async function proveStep({ owner, workspace, step, assumeEarlierSteps }: Claim): Promise<Proven> {
  const before = await workspace.render();
  const notes: string[] = [];
  let broad = false;

  async function edit(changes: Change[]): Promise<Proposal> {
    for (const change of changes) {
      const outcome = await workspace.apply(change);
      if (outcome.status === 'impossible') throw new Impossible(outcome.reason, outcome.patch);
      notes.push(...outcome.notes);
      broad ||= outcome.broad === true;
    }
    return { step, owner: workspace.owner(), render: await workspace.render(), edits: workspace.edits() };
  }

  const moves = await owner.tool.moves(owner);
  let asked: Proposal;
  let proposal: Proposal;
  try {
    asked = await edit(step.changes);
    proposal = await edit(moves.toTakeEffect?.(asked) ?? []);
  } catch (error) {
    if (error instanceof Impossible) {
      const check: ProofCheck = {
        title: 'The edit can be made in Git',
        outcome: 'failed',
        detail: error.message,
      };
      return conclude([check], notes, error.patch);
    }
    if (!(error instanceof Problem) || error.kind === 'unavailable') throw error;
    return conclude([{ title: RENDERS, outcome: 'failed', detail: error.message }], notes);
  }

  const checks = [
    checkRender(proposal.render),
    // What the tool needs besides, such as a new chart version, is told in the notes and dry-run like the rest.
    checkSideEffects(compareRenders(before, asked.render), step, broad),
    ...(await checkByDryRun(
      owner,
      moves,
      proposal,
      compareRenders(before, proposal.render),
      assumeEarlierSteps,
    )),
    ...moves.review(proposal),
  ];
  const left = (step.leavesBlocked ?? []).map(
    (object) => `${describeRef(object)} stays blocked, and needs a plan of its own.`,
  );
  return conclude(checks, [...notes, ...left]);
}

function checkRender({ objects, partial }: Render): ProofCheck {
  if (!partial)
    return {
      title: RENDERS,
      outcome: 'passed',
      detail: `It gives ${objects.length} ${objects.length === 1 ? 'object' : 'objects'}.`,
    };
  return {
    title: RENDERS,
    outcome: 'unknown',
    detail:
      'The owner has more objects, which Thaw cannot see: a plugin or Jsonnet makes them, or they use a Secret that it may not read.',
  };
}

export function worstOf(checks: readonly Pick<ProofCheck, 'outcome'>[]): ProofCheck['outcome'] {
  const has = (outcome: ProofCheck['outcome']): boolean => checks.some((check) => check.outcome === outcome);
  return has('failed') ? 'failed' : has('unknown') ? 'unknown' : 'passed';
}

export function proofOf(checks: ProofCheck[]): Proof {
  return {
    status: STATUSES[worstOf(checks)],
    checks: checks.map(({ detail, command, ...check }) => ({
      ...check,
      detail: redactText(detail),
      ...(command && { command: redactText(command) }),
    })),
  };
}

function conclude(checks: ProofCheck[], notes: string[], manualPatch?: string): Proven {
  const commands = checks.flatMap(({ title, command }) => (command ? [`${title}: ${command}`] : []));
  return {
    proof: proofOf(checks),
    notes: [...new Set([...notes, ...commands])].map(redactText),
    manualPatch: manualPatch ? redactText(manualPatch) : null,
  };
}
