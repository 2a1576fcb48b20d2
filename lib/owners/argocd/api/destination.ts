import pluralize from 'pluralize';
import { z } from 'zod';
import { Problem } from '#lib/base/errors/problem.ts';
import { groupOf, type KubeObject, type ObjectType, sameRef, versionOf } from '#lib/base/kube/object.ts';
import { absentCluster } from '#lib/clients/cluster/absent.ts';
import type { ApiResource, Cluster, DryRun } from '#lib/clients/cluster/types.ts';
import { statusSchema } from '../status.ts';
import type { ArgocdApi } from './client.ts';
import type { Managed } from './managed.ts';

const NO_DRY_RUN: DryRun = {
  accepted: false,
  refusal: {
    code: 403,
    reason: 'Forbidden',
    message:
      "Thaw sees this cluster only through Argo CD's API, where it cannot patch resources. Add the cluster to Thaw's settings",
    causes: [],
  },
};

const infoSchema = z.object({
  serverVersion: z.string().default(''),
  apiVersions: z.array(z.string()).default([]),
});
const clustersSchema = z.object({
  items: z
    .array(z.object({ name: z.string().default(''), server: z.string(), info: infoSchema.prefault({}) }))
    .nullish(),
});

/** An Application's destination as far as Argo CD shows it: that Application's objects, and no dry-runs. */
export function destinationThrough(
  api: ArgocdApi,
  name: string,
  application: KubeObject,
  managed: () => Promise<Managed[]>,
): Cluster {
  const { destination } = statusSchema.parse(application).spec;
  const unseen = new Problem(
    'forbidden',
    "Argo CD's API shows only an Application's own objects. Add the cluster to Thaw's settings.",
  );
  let asked: Promise<z.infer<typeof infoSchema>> | undefined;

  /** Empty where the token may not get clusters. */
  function info(): Promise<z.infer<typeof infoSchema>> {
    return (asked ??= api.get('clusters', clustersSchema).then(({ items }) => {
      const found = items?.find(
        (one) => one.server === destination.server || (one.name && one.name === destination.name),
      );
      return found?.info ?? infoSchema.parse({});
    }));
  }

  async function resource({ group, kind }: ObjectType, version = 'v1'): Promise<ApiResource> {
    const example = (await managed()).find(({ ref }) => ref.group === group && ref.kind === kind);
    const namespaced = example ? example.ref.namespace !== null : !kind.startsWith('Cluster');
    return { group, kind, version, namespaced, plural: pluralize(kind.toLowerCase()) };
  }

  return {
    ...absentCluster(name, unseen),
    version: async () => (await info()).serverVersion,
    resource,
    async resources() {
      const kinds = (await info()).apiVersions.flatMap((text) => {
        const [, apiVersion, kind] = /^(.+)\/([A-Z]\w*)$/.exec(text) ?? [];
        return apiVersion && kind ? [{ apiVersion, kind }] : [];
      });
      return Promise.all(
        kinds.map(({ apiVersion, kind }) =>
          resource({ group: groupOf(apiVersion), kind }, versionOf(apiVersion)),
        ),
      );
    },
    async get(ref) {
      const found = (await managed()).find((one) => sameRef(one.ref, ref));
      if (!found) throw unseen;
      return found.live;
    },
    dryRunUpdate: async () => NO_DRY_RUN,
    dryRunCreate: async () => NO_DRY_RUN,
    dryRunPatch: async () => NO_DRY_RUN,
  };
}
