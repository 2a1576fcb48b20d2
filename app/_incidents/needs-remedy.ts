import { IMMUTABLE_FIELD } from '#lib/base/kube/field.ts';
import type { IncidentBody } from '#lib/server/api/schemas/incident.ts';
import { isUnresolved } from '#lib/store/incidents/rows.ts';

export function needsRemedy(incident: IncidentBody): boolean {
  return incident.cause === IMMUTABLE_FIELD && isUnresolved(incident);
}
