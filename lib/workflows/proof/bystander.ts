import { isDeepStrictEqual } from 'node:util';
import { listCulprits } from '#lib/analysis/diagnose/blocked.ts';
import { diagnose } from '#lib/analysis/diagnose/diagnose.ts';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { holds } from '#lib/base/kube/holds.ts';
import { describeRef, findObject, type KubeObject, refOf } from '#lib/base/kube/object.ts';
import { formatPath, getAt, startsWith } from '#lib/base/kube/path.ts';
import { withoutValues } from '#lib/base/redact/known.ts';
import { redactText } from '#lib/base/redact/text.ts';
import type { Cluster } from '#lib/clients/cluster/types.ts';
import { describeOwner } from '#lib/owners/id.ts';
import type { Moves } from '#lib/owners/moves.ts';
import { toolOwning } from '#lib/owners/registry.ts';
import type { ProofCheck, StepSpec } from '#lib/owners/step.ts';
import type { LiveOwner } from '#lib/owners/types.ts';
import { deletionRisk } from '#lib/remedies/hazards/deletion.ts';
import { claimTemplateRisk } from '#lib/remedies/hazards/recreation.ts';
import { replicaRisk } from '#lib/remedies/hazards/replicas.ts';
import { underOwnSettings } from '#lib/remedies/in-place.ts';
import { referencesTo } from '#lib/remedies/rename/references.ts';
import { riskOf } from '#lib/remedies/risk.ts';
import { readSurroundings } from '#lib/remedies/surroundings.ts';
import type { Risk } from '#lib/remedies/types.ts';
import { ADDED_AS } from '#lib/source/edit/added/mark.ts';
import { compareRenders, type Differences, type Leaf } from '#lib/source/workspace/differences.ts';
import type { Render } from '#lib/source/workspace/types.ts';
import { worstOf } from './prove.ts';

/** An owner that shares an edited file or template with the one that a plan is for. */
interface Bystander {
  live: LiveOwner;
  /** With the definition that the edit gives it. */
  proposed: LiveOwner;
  /** Null when it does not render without the edit. */
  before: Render | null;
  after: Render;
  secrets: string[];
}

interface Scene {
  bystander: Bystander;
  cluster: Cluster;
  moves: Moves;
  ask: (desired: KubeObject) => Promise<Diagnosis>;
}

type Finding = Pick<ProofCheck, 'outcome' | 'detail'>;

const harm = (detail: string): Finding[] => [{ outcome: 'failed', detail }];
const doubt = (detail: string): Finding[] => [{ outcome: 'unknown', detail }];
const note = (detail: string): Finding[] => [{ outcome: 'passed', detail }];

/**
 * What a step does to another owner, whose people did not choose it. Lost data or a newly refused object fails;
 * any other change to a live object is a doubt. Null when nothing differs for that owner.
 */
export async function checkBystander(
  bystander: Bystander,
  subject: LiveOwner,
  step: StepSpec,
): Promise<ProofCheck | null> {
  const findings = await findingsOf(bystander, subject, step);
  if (!findings) return null;
  const details = [...new Set(findings.map(({ detail }) => detail))];
  const detail = details.join(' ') || 'Its objects keep their live values, and none is newly refused.';
  return {
    title: describeOwner(bystander.live.id),
    outcome: worstOf(findings),
    detail: redactText(withoutValues(detail, bystander.secrets)),
  };
}

async function findingsOf(
  bystander: Bystander,
  subject: LiveOwner,
  step: StepSpec,
): Promise<Finding[] | null> {
  const { live, proposed, before, after } = bystander;
  if (!before || after.partial) return doubt('Thaw cannot see all that it renders.');
  const { added, removed, changed } = compareRenders(before, after);
  const isRedefined = !isDeepStrictEqual(live.object, proposed.object);
  if (added.length + removed.length + changed.length === 0 && !isRedefined) return null;
  const cluster = live.destination;
  if (!cluster) return doubt('Thaw was not given its cluster.');

  const moves = await live.tool.moves(proposed);
  const ask: Scene['ask'] = (desired) =>
    diagnose(cluster, desired, { mode: live.tool.applyMode(proposed.object, desired) });
  const scene = { bystander, cluster, moves, ask };
  const findings = [...ofProject(scene, step, added)];
  for (const object of added) findings.push(...(await ofAdded(scene, object, subject)));
  for (const object of removed) findings.push(...(await ofRemoved(scene, object)));
  for (const change of changed.filter(({ object }) => !definesOwners(object)))
    findings.push(...(await ofChanged(scene, change)));
  return [...(isRedefined ? note('Its definition changes too.') : []), ...findings];
}

/** The owners that it defines are judged on their own. */
function definesOwners(object: KubeObject): boolean {
  return Boolean(toolOwning(refOf(object)) ?? getAt(object, ['spec', 'generators']));
}

function ofProject({ bystander, moves }: Scene, step: StepSpec, objects: KubeObject[]): Finding[] {
  if (objects.length === 0) return [];
  const adding: StepSpec = { ...step, passages: [], changes: [{ type: 'add-objects', name: '', objects }] };
  return moves
    .review({ step: adding, owner: bystander.proposed.object, render: bystander.after, edits: [] })
    .filter(({ outcome }) => outcome !== 'passed');
}

async function ofAdded(
  { bystander, cluster, ask }: Scene,
  object: KubeObject,
  subject: LiveOwner,
): Promise<Finding[]> {
  const name = describeRef(refOf(object));
  const { judged, verdict, live } = await ask(object);
  const isHook = bystander.after.hooks.includes(object);
  if (!judged) return doubt(`${name} could not be dry-run.`);
  if (verdict !== 'accepted' && !(isHook && live))
    return harm(`${name} would be refused, which stops its sync.`);
  if (!isHook) return doubt(`It would get ${name} too.`);
  return cluster.name === subject.destination?.name
    ? doubt(
        `Its next sync would run the hook too, and could delete the object before ${subject.id.name} syncs.`,
      )
    : note('It would run the hook too, which finds no object of that UID there.');
}

async function ofRemoved({ bystander, cluster, ask }: Scene, object: KubeObject): Promise<Finding[]> {
  const { before, after } = bystander;
  if (before?.hooks.includes(object) || object.metadata.annotations?.[ADDED_AS]) return [];
  const answer = await ask(object);
  const name = describeRef(answer.object);
  const referrer = after.objects.find((other) => referencesTo(answer.object, other).length > 0);
  if (referrer)
    return harm(`${name} would leave its source, but ${describeRef(refOf(referrer))} still names it.`);
  if (answer.judged && !answer.live) return [];
  const risk = deletionRisk(answer, await readSurroundings(cluster, [answer]));
  return ofLoss(`${name} would be pruned`, risk) ?? doubt(`${name} would be pruned.`);
}

async function ofChanged(
  scene: Scene,
  { object, leaves }: Differences['changed'][number],
): Promise<Finding[]> {
  const { bystander, cluster, moves, ask } = scene;
  const ref = refOf(object);
  const name = describeRef(ref);
  const old = findObject(bystander.before?.objects ?? [], ref);
  if (!old) return doubt(`Its hook ${name} would change.`);
  const unforced = { ...moves, forces: undefined };
  const now = await underOwnSettings(await ask(object), unforced, ask);
  if (!now.judged) return doubt(`${name} could not be dry-run.`);
  if (isRefused(now)) {
    const was = await underOwnSettings(await ask(old), unforced, ask);
    const isNew =
      !isRefused(was) || now.fields.some(({ path }) => !was.fields.some((field) => field.path === path));
    if (isNew) return harm(`${name} would be refused over ${listCulprits(now)}, which stops its sync.`);
  }
  const { live } = now;
  if (!live) return [];
  const isSkipped = (one: KubeObject): boolean =>
    bystander.live.tool.applyMode(bystander.proposed.object, one).sends?.(one, live) === null;
  if (isSkipped(object) && !isSkipped(old)) return doubt(`${name} would no longer be applied.`);

  const moved = leaves.filter((leaf) => movesLive(leaf, live));
  const paths = moved.map(({ path }) => formatPath(path)).join(', ');
  const scaling = moved.some(({ path }) => startsWith(path, ['spec', 'replicas']))
    ? ofLoss(`${name} would be scaled down`, riskOf(replicaRisk(now, await readSurroundings(cluster, [now]))))
    : null;
  return [
    ...(scaling ?? (moved.length > 0 ? doubt(`${paths} of ${name} would change on the cluster.`) : [])),
    ...(await ofForce(scene, old, now)),
  ];
}

function isRefused({ verdict, excused }: Diagnosis): boolean {
  return verdict !== 'accepted' && !excused;
}

/** A remedy's own markers go on an object's metadata, and are judged by what they do. */
function movesLive({ path, before, after }: Leaf, live: KubeObject): boolean {
  if (path[0] === 'metadata') return false;
  const value = getAt(live, path);
  if (after === undefined) return holds(value, before);
  return (
    !holds(value, after) || (Array.isArray(value) && Array.isArray(after) && value.length > after.length)
  );
}

async function ofForce({ cluster, moves }: Scene, old: KubeObject, now: Diagnosis): Promise<Finding[]> {
  const { desired, live } = now;
  // A flag that is only armed fires at the next refusal, so that is what it is judged by.
  const forcing = (object: KubeObject): ReturnType<NonNullable<Moves['forces']>> =>
    moves.forces?.(object, null, { ...now, desired: object, live: null, code: 422 }) ?? null;
  const force = forcing(desired);
  if (!force || forcing(old)) return [];
  const name = describeRef(now.object);
  if ('refusal' in force) return harm(`The force flag on ${name} would stop its sync. ${force.refusal}`);
  if (moves.forces?.(desired, live, null))
    return harm(`${name} would be deleted at every sync, under ${force.setting}.`);

  const risk = riskOf(deletionRisk(now, await readSurroundings(cluster, [now])), claimTemplateRisk(now));
  if (!isRefused(now)) {
    const armed = `The force flag would be armed on ${name}, and delete it at any refused edit`;
    return ofLoss(armed, risk) ?? note(`${armed}, until the clean-up.`);
  }
  if (now.validAsNew === false) return harm(`${name} would be deleted, and is not valid as a new object.`);
  const recreated = `${name} is blocked too, and would be deleted and created anew`;
  return (
    ofLoss(recreated, risk) ??
    (risk.addressChange ? doubt : note)([`${recreated}.`, ...risk.warnings].join(' '))
  );
}

/** Nobody has typed the name of this object, so a loss that is only possible fails too. */
function ofLoss(what: string, { dataLoss, warnings }: Risk): Finding[] | null {
  if (dataLoss === 'none') return null;
  return harm(
    [`${what}, which ${dataLoss === 'certain' ? 'destroys' : 'could lose'} data.`, ...warnings].join(' '),
  );
}
