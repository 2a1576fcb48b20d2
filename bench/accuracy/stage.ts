import { z } from 'zod';
import { type Kube, startWebhook, until } from '#e2e/lab/index.ts';
import { withLastApplied } from '#lib/base/kube/last-applied.ts';
import { type KubeObject, kubeObjectSchema } from '#lib/base/kube/object.ts';
import { formatPath, getAt, type Path } from '#lib/base/kube/path.ts';
import { parseQuantity } from '#lib/base/kube/quantity.ts';
import type { ApplyMode } from '#lib/clients/cluster/types.ts';

const verdict = z.enum(['accepted', 'immutable', 'invalid']);
export const recordedCaseSchema = z.object({
  id: z.string(),
  setup: z.array(kubeObjectSchema),
  before: kubeObjectSchema,
  after: kubeObjectSchema,
  live: kubeObjectSchema,
  changed: z.array(z.string()),
  verdict,
  clientVerdict: verdict.optional(),
  needs: z.string().default(''),
});
export type RecordedCase = z.infer<typeof recordedCaseSchema>;

const NAMESPACE = 'demo';
const ADMISSION = 'admissionregistration.k8s.io/v1';

/** Everything that the cases need but their own objects. The webhooks stop with `stack`. */
export async function prepare(kube: Kube, cases: RecordedCase[], stack: AsyncDisposableStack): Promise<void> {
  await kube.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } });
  await kube.apply({
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'default', namespace: NAMESPACE },
  });
  // The recorded webhook configurations name servers that are gone, and a default class would reach every claim.
  const setup = cases.flatMap((it) => (needsDefaultClass(it) ? [] : it.setup));
  const objects = setup.filter(({ kind }) => kind !== 'ValidatingWebhookConfiguration');
  for (const text of new Set(objects.map((object) => JSON.stringify(object)))) {
    await kube.apply(text, { namespace: NAMESPACE });
  }
  if (cases.some(({ needs }) => needs === 'ValidatingAdmissionPolicy')) await policiesInForce(kube);
  if (cases.some(({ needs }) => needs === 'webhook')) {
    for (const webhook of WEBHOOKS) {
      const { stop } = await startWebhook(kube, {
        ...webhook,
        namespace: NAMESPACE,
        operations: ['CREATE', 'UPDATE'],
      });
      stack.defer(stop);
    }
  }
}

export function needsDefaultClass({ needs }: RecordedCase): boolean {
  return needs === 'default StorageClass';
}

/** Creates the case's `before` as that applier would, and brings it into the state that the case needs. */
export async function stage(
  kube: Kube,
  it: RecordedCase,
  mode: ApplyMode,
  collection: string,
): Promise<void> {
  const { before, live, needs } = it;
  const { kind, metadata } = before;
  const namespace = metadata.namespace ?? null;
  if (needsDefaultClass(it)) await kube.apply(it.setup);

  const create = (dryRun = ''): Promise<KubeObject> =>
    kube.request('POST', `${collection}?fieldManager=${mode.manager}${dryRun}`, withLastApplied(before));
  if (needsDefaultClass(it)) {
    await until('the default class', async () =>
      getAt(await create('&dryRun=All'), ['spec', 'storageClassName']),
    );
  }
  await (mode.type === 'server-side' ? kube.apply(before, { manager: mode.manager }) : create());

  // No controller runs here, so that nothing but Thaw could change the cluster. This is the binder's part.
  if (needs.startsWith('bound')) {
    const patch = (name: string, body: object): Promise<KubeObject> =>
      kube.patch(kind, namespace, name, body);
    await patch(metadata.name, { spec: { volumeName: getAt(live, ['spec', 'volumeName']) } });
    await patch(`${metadata.name}/status`, { status: live.status });
    await patch(metadata.name, { spec: { resources: getAt(live, ['spec', 'resources']) } });
  }
  if (needs === 'Established CRD') {
    await until('the CRD to be established', async () =>
      JSON.stringify((await kube.get(kind, null, metadata.name)).status).includes('InitialNamesAccepted'),
    );
  }
}

/** Policies load in the order of their creation, so once the last one refuses, all do. */
async function policiesInForce(kube: Kube): Promise<void> {
  const metadata = { name: 'last' };
  const rule = { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['configmaps'] };
  const matchConstraints = { resourceRules: [{ ...rule, resourceNames: ['last'] }] };
  await kube.apply([
    {
      apiVersion: ADMISSION,
      kind: 'ValidatingAdmissionPolicy',
      metadata,
      spec: { matchConstraints, validations: [{ expression: 'false' }] },
    },
    {
      apiVersion: ADMISSION,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: 'last', validationActions: ['Deny'] },
    },
  ]);
  const path = `/api/v1/namespaces/${NAMESPACE}/configmaps?dryRun=All`;
  await until('the policies to be in force', () =>
    kube.request('POST', path, { metadata }).then(
      () => false,
      () => true,
    ),
  );
}

type Review = Parameters<typeof startWebhook>[1]['review'];
type Request = Parameters<Review>[0];

const changed = ({ object, oldObject }: Request, path: Path): boolean =>
  oldObject !== null && getAt(object, path) !== getAt(oldObject, path);

/** What the recorded webhooks enforced, in their words. */
const WEBHOOKS: { name: string; resources: string[]; code?: number; review: Review }[] = [
  {
    name: 'vtargetgroupbinding.elbv2.k8s.aws',
    resources: ['targetgroupbindings'],
    review(request) {
      const paths = ['targetGroupARN', 'targetType'].map((key) => ['spec', key]);
      const fields = paths.filter((path) => changed(request, path)).map(formatPath);
      return fields.length > 0
        ? `TargetGroupBinding update may not change these fields: ${fields.join()}`
        : undefined;
    },
  },
  {
    name: 'vdatabase.lab.example.com',
    resources: ['databases'],
    review(request) {
      if (getAt(request.object, ['spec', 'instances']) === 0) return 'spec.instances must be at least 1';
      return changed(request, ['spec', 'zone']) ? 'spec.zone is immutable' : undefined;
    },
  },
  {
    name: 'vdatabase.lab.example.com',
    resources: ['databases'],
    code: 400,
    review({ object, oldObject }) {
      const size = z.string().default('0');
      const [from, to] = [oldObject, object].map((it) =>
        size.parse(getAt(it, ['spec', 'persistentVolume', 'size'])),
      );
      const shrinks = (parseQuantity(to) ?? 0) < (parseQuantity(from) ?? 0);
      return shrinks ? `cannot shrink spec.persistentVolume.size from ${from} to ${to}` : undefined;
    },
  },
];
