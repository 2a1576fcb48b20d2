import type { ScopeRule } from '#lib/base/config/sections/teams.ts';
import type { Settings } from '#lib/base/config/settings.ts';
import { Problem } from '#lib/base/errors/problem.ts';

/** What someone may see: everything, or the places that one of these rules covers. */
export type Scope = 'all' | ScopeRule[];

export interface Place {
  cluster: string;
  namespace: string | null;
  project: string | null;
}

type Teams = Pick<Settings, 'teams'>;

/** An object without a namespace counts as being where its owner deploys. */
export function placeOfIncident({ cluster, namespace, owner }: Omit<IncidentScope, 'id'>): Place {
  return { cluster, namespace: namespace ?? owner.toNamespace, project: owner.project };
}

/** An owner is where it deploys or, if it names no namespace for that, in its own. */
export function placeOfOwner(owner: OwnerScope): Place {
  return {
    cluster: owner.toCluster,
    namespace: owner.toNamespace ?? owner.namespace,
    project: owner.project,
  };
}

export function covers(scope: Scope, place: Place): boolean {
  return (
    scope === 'all' ||
    scope.some(
      ({ cluster, namespace, project }) =>
        matches(cluster, place.cluster) &&
        matches(namespace, place.namespace) &&
        matches(project, place.project),
    )
  );
}

/** Whether any place on this cluster could be in the scope. */
export function touchesCluster(scope: Scope, cluster: string): boolean {
  return scope === 'all' || scope.some((rule) => matches(rule.cluster, cluster));
}

function matches(pattern: string | undefined, value: string | null): boolean {
  if (pattern === undefined) return true;
  return (
    value !== null && (pattern.endsWith('*') ? value.startsWith(pattern.slice(0, -1)) : value === pattern)
  );
}

/** The reader's scope and, if they name one, a team's. To someone outside it, a team does not exist. */
export function scopesOf(
  { teams }: Teams,
  reader: { teams: string[]; scope: Scope },
  name: string | undefined,
): Scope[] {
  if (name === undefined) return [reader.scope];
  const team = teams.find((one) => one.name === name && reader.teams.includes(name));
  if (!team)
    throw new Problem('invalid', `There is no team ${JSON.stringify(name)}. Choose one of your own.`);
  return [reader.scope, team.scope];
}

/** The names of the teams that look after a place. */
export function teamsOf({ teams }: Teams, place: Place): string[] {
  return teams.filter(({ scope }) => covers(scope, place)).map(({ name }) => name);
}

export interface OwnerScope {
  toCluster: string;
  toNamespace: string | null;
  namespace: string | null;
  project: string | null;
}

export interface IncidentScope {
  id: string;
  cluster: string;
  namespace: string | null;
  owner: { project: string | null; toNamespace: string | null };
}
