import { Problem } from '#lib/base/errors/problem.ts';
import { PIPELINE } from '#lib/owners/pipeline/definition.ts';
import type { OwnerId } from '#lib/owners/types.ts';
import type { Owner } from '#lib/store/db/generated/client.ts';
import { WATCHED } from '#lib/store/scope/checks.ts';
import { scoped } from '#lib/store/scope/database.ts';
import { covers, type Place, placeOfOwner, type Scope, teamsOf } from '#lib/store/scope/scope.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import type { ReportSource } from './types.ts';

export const UNKNOWN_CLUSTER = 'unknown';

export const OUT_OF_SCOPE =
  "The pipeline or its log lies outside your teams' scope. Name a cluster and a namespace of yours in `source`: for a project, one that an Application of it deploys to.";

/** Which pipeline a report is of, and where that is. `logged` are the namespaces that its log names. */
export async function placePipeline(
  runtime: Runtime,
  scope: Scope,
  source: ReportSource,
  logged: string[],
): Promise<{ id: OwnerId; place: Place }> {
  const { settings, clusters } = runtime;
  const db = scoped(runtime.db, scope);
  const named = await db.owner.findMany({ where: { tool: PIPELINE.tool, name: source.name } });
  const cluster =
    source.cluster ||
    sole(named.map((owner) => owner.cluster)) ||
    sole(clusters.all.map(({ name }) => name)) ||
    UNKNOWN_CLUSTER;
  const namesakes = named.filter((owner) => owner.cluster === cluster);

  // A report makes Thaw read live objects, so a project reaches no further than its Applications do.
  const hasProjects = scope !== 'all' && scope.some(({ project }) => project !== undefined);
  const where = { ...WATCHED, toCluster: cluster, toNamespace: { not: null } };
  const deployers = hasProjects ? await db.owner.findMany({ where, orderBy: { project: 'asc' } }) : [];
  const projects = [...new Set([null, ...deployers.map(({ project }) => project)])];
  const reaches = (namespace: string | null, project: string | null): boolean =>
    covers(scope, { cluster, namespace, project: null }) ||
    deployers.some((owner) => owner.toNamespace === namespace && owner.project === project);

  const namespace =
    source.namespace ||
    (reaches(null, null) ? null : (soleNamespace(namesakes) ?? soleNamespace(deployers) ?? null));
  const project = projects.find((one) => [namespace, ...logged].every((at) => reaches(at, one)));
  if (project === undefined) throw new Problem('forbidden', OUT_OF_SCOPE);

  const place = { cluster, namespace, project };
  const teamsAt = (at: Place): string => JSON.stringify(teamsOf(settings, at));
  const known =
    namesakes.find(({ toNamespace }) => toNamespace === namespace) ??
    (namespace === null
      ? onlyNamesake(namesakes)
      : namesakes.find((owner) => teamsAt(placeOfOwner(owner)) === teamsAt(place)));
  // Among teams, a name is unique only within its project or namespace.
  const own = settings.teams.length > 0 ? (project ?? namespace) : null;
  return {
    id: { ...PIPELINE, cluster, namespace: known ? known.namespace : own, name: source.name },
    // A report that says less than the last leaves a team's pipeline with its team.
    place: {
      cluster,
      namespace: namespace ?? (known?.namespace ? known.toNamespace : null),
      project: project ?? known?.project ?? null,
    },
  };
}

function onlyNamesake(namesakes: Owner[]): Owner | undefined {
  if (namesakes.length < 2) return namesakes[0];
  throw new Problem('invalid', 'Several teams have a pipeline of this name. Name its namespace in `source`.');
}

function soleNamespace(owners: Owner[]): string | null | undefined {
  return sole(owners.map(({ toNamespace }) => toNamespace));
}

function sole<Value>(values: Value[]): Value | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}
