import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '#lib/analysis/classify/types.ts';
import { concealed } from '#lib/analysis/diagnose/conceal.ts';
import { diagnose, diagnoseAll } from '#lib/analysis/diagnose/diagnose.ts';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { Problem } from '#lib/base/errors/problem.ts';
import { type Assignment, IMMUTABLE_FIELD } from '#lib/base/kube/field.ts';
import { findObject, type KubeObject, refKey, refOf, sameRef } from '#lib/base/kube/object.ts';
import { setAt } from '#lib/base/kube/path.ts';
import type { ApplyMode } from '#lib/clients/cluster/types.ts';
import { requireDestination } from '#lib/owners/find.ts';
import { describeOwner } from '#lib/owners/id.ts';
import type { LiveOwner, ObservedOwner, OwnerId } from '#lib/owners/types.ts';
import { gatherFacts } from '#lib/remedies/facts.ts';
import { underOwnSettings } from '#lib/remedies/in-place.ts';
import type { Facts } from '#lib/remedies/types.ts';
import type { CommitOverride, Render, Workspace, WorkspaceRevision } from '#lib/source/workspace/types.ts';
import { mayBeSameObject, type OwnedIncident, type PartialRef } from '#lib/store/incidents/rows.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { completeRender } from './complete-render.ts';

/** An owner's render at one revision, and what the cluster says to each object. It holds secret values. */
export interface Examination {
  owner: LiveOwner;
  workspace: Workspace;
  /** What the workspace was opened with. */
  commits: CommitOverride[];
  render: Render;
  diagnoses: Diagnosis[];
}

export async function requireOwner(runtime: Pick<Runtime, 'findOwner'>, id: OwnerId): Promise<ObservedOwner> {
  const owner = await runtime.findOwner(id);
  if (!owner)
    throw new Problem('conflict', `${describeOwner(id)} no longer exists, so there is nothing to fix.`);
  return owner;
}

/** Objects that `earlier` has just judged, and remotes that it has just listed, are not asked about again. */
export async function examine(
  { workspaces }: Runtime,
  owner: ObservedOwner,
  at: WorkspaceRevision,
  incidents: OwnedIncident[],
  earlier?: Examination,
): Promise<Examination> {
  const hints = incidents
    .filter(({ cause, wanted }) => cause === IMMUTABLE_FIELD && !wanted)
    .map((incident): Finding => ({ ...incident, enforcedBy: null }));
  const cluster = requireDestination(owner);
  const commits = earlier?.commits ?? [];
  const workspace = await workspaces.open(owner, at, { commits });
  const render = await completeRender(owner, workspace);
  // A hook is made anew for every sync, so only one that the tool reports can be in the way.
  const leftOver = render.hooks.filter((hook) =>
    incidents.some((one) => one.cause === IMMUTABLE_FIELD && mayBeSameObject(one, refOf(hook))),
  );
  const rendered = new Map([...leftOver, ...render.objects].map((object) => [refKey(refOf(object)), object]));
  const kept = (earlier?.diagnoses ?? []).filter(({ object, desired }) =>
    isDeepStrictEqual(rendered.get(refKey(object)), desired),
  );
  for (const { object } of kept) rendered.delete(refKey(object));
  const modeOf = (desired: KubeObject): ApplyMode => owner.tool.applyMode(owner.object, desired);
  const fresh = await diagnoseAll(cluster, [...rendered.values()], modeOf, { hints });
  if (fresh.some(({ verdict }) => verdict === 'immutable')) {
    const moves = await owner.tool.moves(owner);
    const ask = (sent: KubeObject): Promise<Diagnosis> =>
      diagnose(cluster, sent, { hints, mode: modeOf(sent) });
    for (const [at, one] of fresh.entries()) fresh[at] = await underOwnSettings(one, moves, ask);
  }
  return {
    owner,
    workspace,
    commits,
    render,
    diagnoses: [...kept, ...fresh.map((one) => concealed(one, render.secret))],
  };
}

/** A hook or an excused object counts only where the tool itself reports it. */
export function blockedIn({ diagnoses, render }: Examination): Diagnosis[] {
  return diagnoses.filter(
    ({ object, verdict, excused }) =>
      verdict === 'immutable' && !excused && !findObject(render.hooks, object),
  );
}

/** What the cluster would say to a rendered object with `wanted` written into it. */
export function diagnoseWanted(
  owner: LiveOwner,
  rendered: KubeObject,
  wanted: Assignment[],
): Promise<Diagnosis> {
  const desired = wanted.reduce((object, { path, value }) => setAt(object, path, value), rendered);
  return diagnose(requireDestination(owner), desired, { mode: owner.tool.applyMode(owner.object, desired) });
}

export type Subject = PartialRef & Pick<OwnedIncident, 'wanted'>;

/** Null when the render has no such object. */
export async function diagnosisOf(examination: Examination, subject: Subject): Promise<Diagnosis | null> {
  const { owner, diagnoses } = examination;
  const candidates = subject.name
    ? diagnoses.filter(({ object }) =>
        mayBeSameObject(object, { ...subject, kind: subject.kind ?? object.kind }),
      )
    : blockedIn(examination).filter(({ object }) => !subject.kind || object.kind === subject.kind);
  const found = candidates.find(({ verdict }) => verdict === 'immutable') ?? candidates[0];
  if (!found) return null;
  if (!subject.wanted) return found;
  return concealed(await diagnoseWanted(owner, found.desired, subject.wanted), examination.render.secret);
}

export function factsFor(
  { settings }: Runtime,
  examination: Examination,
  blocked: Diagnosis,
  wanted: Assignment[] | null,
): Promise<Facts> {
  const { owner, workspace } = examination;
  const alsoBlocked = blockedIn(examination).filter(({ object }) => !sameRef(object, blocked.object));
  return gatherFacts({ owner, workspace, blocked, alsoBlocked, settings, wanted: wanted ?? undefined });
}
