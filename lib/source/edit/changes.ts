import type { Assignment } from '#lib/base/kube/field.ts';
import type { ObjectRef } from '#lib/base/kube/object.ts';
import type { Change } from './types.ts';

export function setFields(object: ObjectRef, assignments: Assignment[]): Change[] {
  return assignments.length > 0 ? [{ type: 'set-fields', object, assignments }] : [];
}

/** A key such as `commonAnnotations` would put a mark on every object of a chart, its claims included. */
export function alone(change: Change): Change {
  return change.type === 'set-fields' ? { ...change, alone: true } : change;
}
