import { getAt, setAt } from '#lib/base/kube/path.ts';
import { parseQuantity } from '#lib/base/kube/quantity.ts';
import { installKind, type Kube, startWebhook } from '../lab/index.ts';

export const SIZE = ['spec', 'shards', 'pods', 'persistentVolume', 'size'];

/** With the rule that one would expect to cover a grown volume. */
export const DATABASE_RELEASE = {
  values: { shards: { size: '10Gi' } },
  driftDetection: {
    mode: 'enabled',
    ignore: [{ paths: [`/${SIZE.join('/')}`], target: { kind: 'SGShardedCluster' } }],
  },
};

export const DATABASE_CHART = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: database\nversion: 1.0.0\n',
  'chart/values.yaml': 'shards:\n  size: 5Gi\n',
  'chart/templates/cluster.yaml': `apiVersion: stackgres.io/v1alpha1
kind: SGShardedCluster
metadata:
  name: orders
spec:
  shards:
    clusters: 2
    pods:
      persistentVolume:
        size: {{ .Values.shards.size }}
`,
};

/** StackGres's kind, without its schema or its operator. */
export async function installShardedClusters(kube: Kube): Promise<void> {
  await installKind(kube, 'stackgres.io', 'SGShardedCluster', { name: 'v1alpha1' });
}

/** Grows the volume outside Git, to 20Gi. */
export async function growVolume(kube: Kube, namespace: string): Promise<void> {
  const path = `/apis/stackgres.io/v1alpha1/namespaces/${namespace}/sgshardedclusters/orders`;
  await kube.request(
    'PATCH',
    `${path}?fieldManager=autoscaler`,
    setAt({}, SIZE, '20Gi'),
    'application/merge-patch+json',
  );
}

/** A real webhook with the operator's rule and wording: a volume may grow, and never shrink. */
export function guardVolumes(kube: Kube, namespace: string): ReturnType<typeof startWebhook> {
  return startWebhook(kube, {
    namespace,
    name: 'sgshardedcluster.validating-webhook.stackgres.io',
    resources: ['sgshardedclusters'],
    code: 400,
    review({ object, oldObject }) {
      const [size = 0, before = 0] = [object, oldObject].map((one) => parseQuantity(getAt(one, SIZE)) ?? 0);
      return size < before ? 'Decrease of persistent volume size is not supported' : undefined;
    },
  });
}
