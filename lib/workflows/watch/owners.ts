import { hash } from 'node:crypto';
import { Problem } from '#lib/base/errors/problem.ts';
import type { KubeObject, ObjectType } from '#lib/base/kube/object.ts';
import { explainFailure, log } from '#lib/base/log/log.ts';
import type { Cluster } from '#lib/clients/cluster/types.ts';
import { destinationOf, observeFully } from '#lib/owners/find.ts';
import { ownerIdOf, ownerKey } from '#lib/owners/id.ts';
import { OWNER_TOOLS } from '#lib/owners/registry.ts';
import type { OwnerTool } from '#lib/owners/types.ts';
import { type ConnectionReport, reportConnection } from '#lib/workflows/connections/report.ts';
import { watchConnectionId } from '#lib/workflows/connections/stale.ts';
import { ingest, retireOwners } from '#lib/workflows/incidents/ingest.ts';
import type { Sighting } from '#lib/workflows/incidents/owner-rows.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import { cachedReader } from './cached-reader.ts';
import { follow, type Follower } from './follow.ts';
import { withPrecedence } from './precedence.ts';

interface Watch {
  cluster: Cluster;
  tool: OwnerTool;
  type: ObjectType;
  namespace: string | undefined;
}

/** Watches every kind of owner on one cluster until `signal` fires. */
export async function watchCluster(
  runtime: Runtime,
  cluster: Cluster,
  signal: AbortSignal,
  tools = OWNER_TOOLS,
): Promise<void> {
  const namespaces = cluster.namespaces.length > 0 ? cluster.namespaces : [undefined];
  const watches = tools.flatMap((tool) =>
    tool.kinds.flatMap((type) => namespaces.map((namespace) => ({ cluster, tool, type, namespace }))),
  );
  const ids = watches.map(watchId);
  await runtime.db
    .$executeRaw`DELETE FROM "Connection" WHERE type = 'watch' AND cluster = ${cluster.name} AND id <> ALL(${ids})`;
  await Promise.all(
    watches.map((watch) =>
      follow(
        cluster,
        watch.type,
        { namespace: watch.namespace, ...runtime.settings.watch },
        ownerFollower(runtime, watch),
        signal,
      ),
    ),
  );
}

function watchId({ cluster, type, namespace }: Watch): string {
  return watchConnectionId(cluster.name, type.kind, namespace);
}

function ownerFollower(runtime: Runtime, watch: Watch): Follower {
  const { cluster, tool, type, namespace } = watch;
  // A digest is all that is kept of an owner: enough to pass over a change that does not matter.
  const digests = new Map<string, string>();

  const read = cachedReader(cluster);

  async function see(objects: KubeObject[]): Promise<void> {
    const sightings: Sighting[] = [];
    const named = new Set<string>();
    for (const object of objects) {
      const id = ownerIdOf(tool, cluster.name, object);
      const key = ownerKey(id);
      const observation = await observeFully(tool, object, read);
      const digest = hash('sha1', JSON.stringify([object.metadata.uid, observation]), 'base64');
      if (digests.get(key) === digest) continue;
      digests.set(key, digest);
      if (named.has(key)) {
        await ingest(runtime, sightings.splice(0));
        named.clear();
      }
      named.add(key);
      const { destination } = observation;
      const known = destinationOf(runtime.clusters, cluster, destination);
      sightings.push({
        id,
        uid: object.metadata.uid,
        observation,
        toCluster: known?.name ?? destination.name ?? destination.server ?? '',
      });
    }
    await ingest(runtime, sightings);
  }

  function report(outcome: Pick<ConnectionReport, 'state' | 'detail'>): Promise<void> {
    const name = `${tool.label} ${type.kind}s${namespace ? ` in ${namespace}` : ''}`;
    return reportConnection(runtime.db, {
      id: watchId(watch),
      type: 'watch',
      name,
      cluster: cluster.name,
      ...outcome,
    });
  }

  function storedOwners(): Promise<{ id: string }[]> {
    return runtime.db.$queryRaw`SELECT id FROM "Owner"
      WHERE (cluster, tool, kind) = (${cluster.name}, ${tool.id}, ${type.kind}) AND "goneAt" IS NULL
      AND (${namespace === undefined} OR namespace = ${namespace ?? ''})`;
  }

  return {
    knowsNothing: async () => (await storedOwners()).length === 0,
    async list(pages) {
      digests.clear();
      for await (const objects of withPrecedence(pages)) await see(objects);
      const gone = (await storedOwners()).map(({ id }) => id).filter((id) => !digests.has(id));
      await retireOwners(runtime, gone);
    },
    changed: see,
    async deleted(object) {
      const key = ownerKey(ownerIdOf(tool, cluster.name, object));
      digests.delete(key);
      await retireOwners(runtime, [key]);
    },
    connected: () => report({ state: 'ok', detail: 'Watching.' }),
    async failed(error) {
      const outcome: Pick<ConnectionReport, 'state' | 'detail'> =
        error instanceof Problem && error.kind === 'not-found'
          ? {
              state: 'absent',
              detail: `The cluster has no ${type.kind} CRD (${type.group}), so ${tool.label} is not installed there. Thaw starts watching when it is; if ${tool.label} runs elsewhere, point KUBECONFIG at that cluster.`,
            }
          : { state: 'failed', detail: explainFailure(error) };
      await report(outcome).catch((cause: unknown) =>
        log.warn({ error: cause }, 'Could not store a failed watch'),
      );
    },
  };
}
