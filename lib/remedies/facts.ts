import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import type { Settings } from '#lib/base/config/settings.ts';
import { Problem } from '#lib/base/errors/problem.ts';
import type { Assignment } from '#lib/base/kube/field.ts';
import { redactText } from '#lib/base/redact/text.ts';
import type { LiveOwner } from '#lib/owners/types.ts';
import type { Change } from '#lib/source/edit/types.ts';
import type { Workspace } from '#lib/source/workspace/types.ts';
import { defaultAnswers } from './answers.ts';
import { catalogue } from './catalogue.ts';
import { trialKey, type Remedy } from './remedy.ts';
import { readSurroundings } from './surroundings.ts';
import type { Facts } from './types.ts';

/** Each object costs a few renders for each remedy. Any beyond this many get plans of their own. */
const MOST_FELLOWS = 20;

interface Subject {
  owner: LiveOwner;
  workspace: Workspace;
  blocked: Diagnosis;
  alsoBlocked: Diagnosis[];
  settings: Pick<Settings, 'remedies'>;
  /** Values that the render does not hold yet. `blocked.desired` has them applied. */
  wanted?: Assignment[];
}

/** Reads the cluster and tries each remedy's edits, so that offers and steps can be pure. */
export async function gatherFacts({
  owner,
  workspace,
  blocked,
  alsoBlocked,
  settings,
  wanted = [],
}: Subject): Promise<Facts> {
  const [{ objects: rendered }, moves, surroundings] = await Promise.all([
    workspace.render(),
    owner.tool.moves(owner),
    readSurroundings(owner.destination, [blocked, ...alsoBlocked]),
  ]);
  const namespace =
    owner.tool.observe(owner.object).destination.namespace ??
    rendered.find(({ metadata }) => metadata.namespace)?.metadata.namespace ??
    'default';
  // Where the owner's definition cannot be edited, the proof shows the command instead.
  const stuck = moves.clearTheWay && (await obstacleTo(moves.clearTheWay.changes, workspace.fork()));
  const facts: Facts = {
    blocked,
    alsoBlocked,
    wanted,
    rendered,
    moves: stuck ? { ...moves, clearTheWay: undefined } : moves,
    surroundings,
    hook: { ...settings.remedies.hook, namespace },
    probed: {},
    obstacles: {},
  };
  for (const remedy of catalogue) {
    if (!(await tryOut(remedy, blocked, facts, workspace))) continue;
    for (const [index, other] of alsoBlocked.entries()) {
      if (index < MOST_FELLOWS) await tryOut(remedy, other, facts, workspace);
      else
        facts.obstacles[trialKey(remedy.id, other)] = `One plan fixes at most ${MOST_FELLOWS + 1} objects.`;
    }
  }
  return facts;
}

/** Records in `facts` what the source makes of the remedy's edits. True when it takes them all. */
async function tryOut(
  remedy: Remedy,
  blocked: Diagnosis,
  facts: Facts,
  workspace: Workspace,
): Promise<boolean> {
  const key = trialKey(remedy.id, blocked);
  const takes = async (changes: Change[], fork: Workspace): Promise<boolean> => {
    const obstacle = await obstacleTo(changes, fork);
    if (obstacle) facts.obstacles[key] = obstacle;
    return !obstacle;
  };
  const probe = remedy.probe?.(blocked, facts) ?? [];
  if (probe.length > 0) {
    const fork = workspace.fork();
    if (!(await takes(probe, fork))) return false;
    facts.probed[key] = (await fork.render()).objects;
  }
  const fit = remedy.assess(blocked, facts);
  if ('refusal' in fit) return false;
  const { steps } = fit.runbook(defaultAnswers(fit.questions), 0);
  return takes(
    steps.flatMap(({ changes }) => changes),
    workspace.fork(),
  );
}

async function obstacleTo(changes: readonly Change[], fork: Workspace): Promise<string | null> {
  try {
    for (const change of changes) {
      const outcome = await fork.apply(change);
      if (outcome.status === 'edited') continue;
      return redactText(outcome.patch ? `${outcome.reason}\n\n${outcome.patch}` : outcome.reason);
    }
    return null;
  } catch (error) {
    // An edit that breaks the render rules out one remedy, not all of them.
    if (error instanceof Problem && error.kind !== 'unavailable') return redactText(error.message);
    throw error;
  }
}
