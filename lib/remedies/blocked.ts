import { isDeepStrictEqual } from 'node:util';
import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import type { Assignment } from '#lib/base/kube/field.ts';
import type { ObjectRef, ObjectType } from '#lib/base/kube/object.ts';
import { parsePath, startsWith, type Path } from '#lib/base/kube/path.ts';
import { redactFields } from '#lib/base/redact/fields.ts';
import type { Change } from '#lib/source/edit/types.ts';
import type { Facts, Gate, Refusal } from './types.ts';

/** Types are spelt as kubectl spells them: `Service`, `Deployment.apps`. */
export function typeName({ group, kind }: ObjectType): string {
  return group ? `${kind}.${group}` : kind;
}

export function isType(type: ObjectType, ...names: string[]): boolean {
  return names.includes(typeName(type));
}

export function culpritPaths({ fields }: Diagnosis): Path[] {
  return fields.map(({ path }) => parsePath(path));
}

export function hasCulpritUnder(blocked: Diagnosis, ...prefix: Path): boolean {
  return culpritPaths(blocked).some((path) => startsWith(path, prefix));
}

export function listCulprits({ fields }: Diagnosis): string {
  return fields.map(({ path }) => path).join(', ') || 'the changed fields';
}

export function setFields(object: ObjectRef, assignments: Assignment[]): Change[] {
  return assignments.length > 0 ? [{ type: 'set-fields', object, assignments }] : [];
}

export function whyGitCannotRevert(blocked: Diagnosis, { moves }: Facts): Refusal | null {
  if (!moves.explain?.(blocked).addedByTool.length) return null;
  return {
    refusal: 'The deployment tool adds the refused value by itself, so Git has nothing to take back.',
  };
}

/** Puts into Git what the user asked for; nothing when Git already holds the change. */
export function putWanted(blocked: Diagnosis, facts: Facts): Change[] {
  return blocked === facts.blocked ? setFields(blocked.object, facts.wanted) : [];
}

/** The change has arrived: a new object, with the wanted values, that its controller has acted on. */
export function arrivalGates(blocked: Diagnosis): Gate[] {
  const { object, live, fields } = blocked;
  const shown = redactFields(blocked);
  // Gates are stored, so a secret value is left to the UID. So is a removed field, which a default may fill.
  const assignments = fields
    .filter(({ desired }, index) => desired !== null && isDeepStrictEqual(desired, shown[index]?.desired))
    .map(({ path, desired }) => ({ path: parsePath(path), value: desired }));
  const formerUid = live?.metadata.uid;
  return [
    ...(formerUid ? [{ type: 'recreated', object, formerUid } as const] : []),
    { type: 'fields', object, assignments },
    { type: 'ready', object },
  ];
}

/** The path as far as its first list. */
export function upToList(path: Path): Path {
  const index = path.findIndex((segment) => typeof segment === 'number');
  return index === -1 ? path : path.slice(0, index);
}
