import { z } from 'zod';
import { isJsonObject } from '#lib/base/kube/json.ts';
import { withLastApplied } from '#lib/base/kube/last-applied.ts';
import { type KubeObject, refOf, versionOf } from '#lib/base/kube/object.ts';
import { setAt } from '#lib/base/kube/path.ts';
import { appliedBy, patchedByHelm } from './applied.ts';
import { resourcePath } from './discovery.ts';
import { type Connection, parseBody } from './read.ts';
import { STRATEGIC_MERGE_PATCH } from './schema.ts';
import { threeWayPatch } from './three-way.ts';
import type { Request } from './transport.ts';
import type { ApiResource, ApplyMode, Cluster, DryRun } from './types.ts';

const MERGE_PATCH = 'application/merge-patch+json';
const APPLY_PATCH = 'application/apply-patch+yaml';

// Not `kubeObjectSchema`: a kind that is only ever created may answer without a name.
const resultSchema = z.custom<KubeObject>(isJsonObject);

export function createDryRuns(
  connection: Connection,
  { resource, schema, namespace, get }: Pick<Cluster, 'resource' | 'schema' | 'namespace' | 'get'>,
): Pick<Cluster, 'dryRunUpdate' | 'dryRunCreate' | 'dryRunPatch'> {
  const resourceOf = (object: KubeObject): Promise<ApiResource> =>
    resource(refOf(object), versionOf(object.apiVersion));

  // A controller may have written the status since the object was read.
  const newestVersion = async (live: KubeObject): Promise<string | undefined> =>
    ((await get(refOf(live))) ?? live).metadata.resourceVersion;

  async function ask(request: Request): Promise<DryRun> {
    const answer = await connection.send(request);
    return answer.ok
      ? { accepted: true, object: parseBody(connection, resultSchema, answer.body) }
      : { accepted: false, refusal: answer.refusal };
  }

  return {
    async dryRunUpdate(desired, live, mode) {
      const api = await resourceOf(desired);
      const path = resourcePath(api, live.metadata.namespace, live.metadata.name);
      if (mode.type === 'server-side') {
        const write = { method: 'PATCH', contentType: APPLY_PATCH, body: desired } as const;
        return ask({ path, query: { ...queryOf(mode), force: 'true' }, write });
      }
      if (mode.put) {
        const body = setAt(desired, ['metadata', 'resourceVersion'], await newestVersion(live));
        const write = { method: 'PUT', contentType: 'application/json', body } as const;
        return ask({ path, query: queryOf(mode), write });
      }
      const root = await schema(api, api.version);
      const sent = patchedByHelm(live) ? desired : withLastApplied(desired);
      const body = threeWayPatch({ applied: appliedBy(mode, live), live, desired: sent }, root);
      const contentType = root.strategic ? STRATEGIC_MERGE_PATCH : MERGE_PATCH;
      return ask({ path, query: queryOf(mode), write: { method: 'PATCH', contentType, body } });
    },

    async dryRunCreate(desired, mode = { type: 'server-side', manager: 'thaw' }) {
      const body = mode.type === 'client-side' ? withLastApplied(desired) : desired;
      return ask({
        path: resourcePath(await resourceOf(desired), desired.metadata.namespace || namespace),
        query: queryOf(mode),
        write: { method: 'POST', contentType: 'application/json', body },
      });
    },

    async dryRunPatch(ref, patch, version) {
      return ask({
        path: resourcePath(await resource(ref, version), ref.namespace ?? namespace, ref.name),
        write: { method: 'PATCH', contentType: MERGE_PATCH, body: patch },
      });
    },
  };
}

function queryOf(mode: ApplyMode): Request['query'] {
  const strict = mode.type === 'server-side' || mode.strict;
  return { fieldManager: mode.manager, fieldValidation: strict ? 'Strict' : 'Ignore' };
}
