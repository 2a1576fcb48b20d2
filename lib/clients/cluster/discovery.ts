import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { Problem } from '#lib/base/errors/problem.ts';
import type { ObjectType } from '#lib/base/kube/object.ts';
import { type Connection, read } from './read.ts';
import type { ApiResource, Cluster } from './types.ts';

const FRESH_MS = 30_000;

const groupsSchema = z.object({
  groups: z.array(z.object({ name: z.string(), versions: z.array(z.object({ version: z.string() })) })),
});
const resourcesSchema = z.object({
  resources: z.array(z.object({ name: z.string(), kind: z.string(), namespaced: z.boolean() })),
});

export function apiVersionOf({ group, version }: Pick<ApiResource, 'group' | 'version'>): string {
  return group ? `${group}/${version}` : version;
}

export function apiPath(api: Pick<ApiResource, 'group' | 'version'>): string {
  return `/${api.group ? 'apis' : 'api'}/${apiVersionOf(api)}`;
}

export function resourcePath(resource: ApiResource, namespace?: string | null, name?: string): string {
  const scope = resource.namespaced && namespace ? `/namespaces/${segment(namespace)}` : '';
  return `${apiPath(resource)}${scope}/${resource.plural}${name === undefined ? '' : `/${segment(name)}`}`;
}

function segment(name: string): string {
  // A URL would resolve these, and so ask about something else.
  if (name === '' || name === '.' || name === '..') {
    throw new Problem(
      'invalid',
      `${JSON.stringify(name)} is not a name that Kubernetes allows. Choose another.`,
    );
  }
  return encodeURIComponent(name);
}

/** Asks group by group, so that one broken aggregated API hides only its own kinds. */
export function createDiscovery(connection: Connection): Pick<Cluster, 'resource' | 'resources'> {
  const caching = { max: 2000, ttl: FRESH_MS, ignoreFetchAbort: true };
  const groups = new LRUCache<'all', Map<string, string[]>>({
    ...caching,
    async fetchMethod() {
      const body = await read(
        connection,
        'discover the APIs',
        { path: '/apis', unqueued: true },
        groupsSchema,
      );
      // The server lists a group's preferred version first.
      const named = body.groups.map(({ name, versions }) => [name, versions.map((v) => v.version)] as const);
      return new Map([['', ['v1']], ...named]);
    },
  });
  const apis = new LRUCache<string, ApiResource[], { group: string; version: string }>({
    ...caching,
    async fetchMethod(path, _stale, { context: api }) {
      const act = `discover the kinds of ${apiVersionOf(api)}`;
      const { resources } = await read(connection, act, { path, unqueued: true }, resourcesSchema);
      return resources
        .filter(({ name }) => !name.includes('/'))
        .map(({ name, kind, namespaced }) => ({ ...api, kind, plural: name, namespaced }));
    },
  });

  async function served(
    group: string,
    forceRefresh: boolean,
  ): Promise<PromiseSettledResult<ApiResource[]>[]> {
    const versions = (await groups.forceFetch('all', { forceRefresh })).get(group) ?? [];
    return Promise.allSettled(
      versions.map((version) =>
        apis.forceFetch(apiPath({ group, version }), { context: { group, version }, forceRefresh }),
      ),
    );
  }

  async function resource({ group, kind }: ObjectType, version?: string): Promise<ApiResource> {
    const wanted = (found: ApiResource): boolean =>
      found.kind === kind && (!version || found.version === version);
    const cached = fulfilled(await served(group, false)).find(wanted);
    if (cached) return cached;

    const answers = await served(group, true);
    const fresh = fulfilled(answers).find(wanted);
    if (fresh) return fresh;
    const broken = answers.find((answer) => answer.status === 'rejected');
    if (broken) throw broken.reason;

    const others = fulfilled(answers).filter((found) => found.kind === kind);
    const api = version ? apiVersionOf({ group, version }) : group || 'v1';
    const next =
      others.length > 0
        ? `Use ${others.map(apiVersionOf).join(' or ')}.`
        : 'Check the spelling of apiVersion and kind, or install its CustomResourceDefinition.';
    throw new Problem(
      'not-found',
      `Cluster ${connection.name} does not serve the kind ${kind} in ${api}. ${next}`,
    );
  }

  async function resources(): Promise<ApiResource[]> {
    const names = [...(await groups.forceFetch('all', { forceRefresh: true })).keys()];
    return fulfilled((await Promise.all(names.map((group) => served(group, false)))).flat());
  }

  return { resource, resources };
}

function fulfilled(answers: PromiseSettledResult<ApiResource[]>[]): ApiResource[] {
  return answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
}
