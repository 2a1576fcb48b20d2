import { IMMUTABLE_FIELD } from '#lib/analysis/classify/types.ts';
import type { IncidentBody } from '#lib/server/api/schemas/incident.ts';
import { isUnresolved } from '#lib/workflows/incidents/types.ts';

export function needsRemedy(incident: IncidentBody): boolean {
  return incident.cause === IMMUTABLE_FIELD && isUnresolved(incident);
}
