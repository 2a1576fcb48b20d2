import { join } from 'node:path';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { setAt } from '#lib/base/kube/path.ts';
import { parseObjects } from '#lib/base/yaml/objects.ts';
import { installKind } from '../lab/client/install-kind.ts';
import type { ControlPlane } from '../lab/servers/control-plane.ts';
import { type Run, runJob } from './jobs.ts';

/** The real program, where THAW_FLUX_BIN names a folder with it. */
export const REAL_KAPP = process.env.THAW_FLUX_BIN ? join(process.env.THAW_FLUX_BIN, 'kapp') : null;

const STAND_IN_ID = '1700000000000000001';

/** `kapp deploy` of one manifest. The stand-in knows one Deployment that exists; the refusal is always real. */
export async function kappDeploy(plane: ControlPlane, namespace: string, manifest: string): Promise<Run> {
  if (REAL_KAPP) {
    const command = [
      REAL_KAPP,
      'deploy',
      '--app=shop',
      `--namespace=${namespace}`,
      '--file=app.yaml',
      '--yes',
      '--wait=false',
    ];
    return runJob(plane.kubeconfig, { 'app.yaml': manifest }, command);
  }
  const object = parseObjects(manifest).objects[0]?.object as KubeObject;
  const { name, annotations = {} } = object.metadata;
  const isScoped = annotations['kapp.k14s.io/disable-default-label-scoping-rules'] === undefined;
  const labelled = [
    ['metadata', 'labels'],
    ['spec', 'template', 'metadata', 'labels'],
    ...(isScoped ? [['spec', 'selector', 'matchLabels']] : []),
  ].reduce((so, path) => setAt(so, [...path, 'kapp.k14s.io/app'], STAND_IN_ID), object);
  const deployments = `/apis/apps/v1/namespaces/${namespace}/deployments`;
  try {
    await plane.kube.request('PUT', `${deployments}/${name}`, labelled);
  } catch (error) {
    if (annotations['kapp.k14s.io/update-strategy'] !== 'fallback-on-replace') {
      const resource = `deployment/${name} (apps/v1) namespace: ${namespace}`;
      const refusal = /Deployment\.apps .*/s
        .exec(String(error))?.[0]
        .replace(/(?<=invalid: \S+): /, ':\n        ');
      const text = `kapp: Error: update ${resource}:\n  Updating resource ${resource}:\n    API server says:\n      ${refusal} (reason: Invalid)`;
      return { outcome: 'failure', text };
    }
    await plane.kube.delete('Deployment', namespace, name);
    await plane.kube.request('POST', deployments, labelled);
  }
  return { outcome: 'success', text: 'Succeeded' };
}

/** kapp-controller does not run here, so its two kinds are defined without their schemas. */
export async function installKappKinds({ kube }: ControlPlane): Promise<void> {
  for (const [group, kind] of [
    ['kappctrl.k14s.io', 'App'],
    ['packaging.carvel.dev', 'PackageInstall'],
  ] as const) {
    await installKind(kube, group, kind, { name: 'v1alpha1', subresources: { status: {} } });
  }
}

/** The statuses that kapp-controller writes around one run of kapp: first `Reconciling`, then the outcome. */
export function statusesOf({ outcome, text }: Run, commit: string, failures: number): object[] {
  const hasFailed = outcome === 'failure';
  const stdout = `apiVersion: vendir.k14s.io/v1alpha1\ndirectories:\n- contents:\n  - git:\n      commitTitle: Deploy\n      sha: ${commit}\n    path: .\n  path: "0"\nkind: LockConfig\n`;
  const failed = {
    type: 'ReconcileFailed',
    message: 'Deploying: Error (see .status.usefulErrorMessage for details)',
  };
  return [
    { observedGeneration: 1, conditions: [{ type: 'Reconciling', status: 'True' }] },
    {
      conditions: [{ status: 'True', ...(hasFailed ? failed : { type: 'ReconcileSucceeded' }) }],
      consecutiveReconcileFailures: hasFailed ? failures : null,
      usefulErrorMessage: hasFailed ? text : null,
      fetch: { stdout },
    },
  ];
}
