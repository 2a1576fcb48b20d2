import { claim as claimObject } from '#e2e/remedies/sources.ts';
import { type KubeObject, kubeObjectSchema } from '#lib/base/kube/object.ts';
import type { Shop, Workload } from './shop.ts';

/** Stands for a value that the chart makes anew at each render. */
export const GENERATED = 'GENERATED';

function manifest(type: string, name: string, { wave }: { wave: number }, rest: object): KubeObject {
  const [apiVersion, kind] = type.split(' ');
  const annotations = wave === 0 ? undefined : { 'argocd.argoproj.io/sync-wave': String(wave) };
  const object = { apiVersion, kind, ...rest, metadata: { name, annotations } };
  return kubeObjectSchema.parse(JSON.parse(JSON.stringify(object)));
}

function claimOf(name: string, part: { wave: number }, spec: object = {}): KubeObject {
  return manifest('v1 PersistentVolumeClaim', name, part, claimObject(name, spec));
}

function podsOf({ claim, settings, secret }: Shop, name: string, workload: Workload): object {
  const { labels, replicas, image, hasScratch } = workload;
  const volumes = [
    claim?.user === name && { name: 'files', persistentVolumeClaim: { claimName: claim.name } },
    name === 'web' && settings && { name: 'settings', configMap: { name: settings.name } },
    hasScratch && { name: 'scratch', emptyDir: {} },
  ].filter((volume) => typeof volume === 'object' && volume !== null);
  const container = {
    name: 'main',
    image: `registry.example.com/${name}:${image}`,
    ...(secret && { envFrom: [{ secretRef: { name: 'keys' } }] }),
    ...(volumes.length > 0 && {
      volumeMounts: volumes.map((volume) => ({ name: volume.name, mountPath: `/${volume.name}` })),
    }),
  };
  return {
    replicas: replicas ?? undefined,
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: { containers: [container], ...(volumes.length > 0 && { volumes }) },
    },
  };
}

/** By the part of the shop, so that an object keeps its file when it is renamed. */
export function manifestsOf(shop: Shop): Record<string, KubeObject | null> {
  const { web, db, claim, archive, service, settings, secret, job, policy } = shop;
  return {
    web: manifest('apps/v1 Deployment', 'web', web, {
      spec: {
        ...podsOf(shop, 'web', web),
        ...(web.strategy === 'Recreate' && { strategy: { type: 'Recreate' } }),
      },
    }),
    db:
      db &&
      manifest('apps/v1 StatefulSet', 'db', db, {
        spec: {
          ...podsOf(shop, 'db', db),
          podManagementPolicy: db.management,
          persistentVolumeClaimRetentionPolicy: { whenDeleted: db.whenDeleted, whenScaled: db.whenScaled },
          volumeClaimTemplates: [claimObject('data', { resources: { requests: { storage: db.size } } })],
        },
      }),
    claim:
      claim &&
      claimOf(claim.name, claim, { storageClassName: claim.storageClass, accessModes: [claim.accessMode] }),
    archive: archive && claimOf('archive', archive),
    service:
      service &&
      manifest('v1 Service', 'edge', service, {
        spec: {
          type: service.type,
          loadBalancerClass: service.balancerClass ?? undefined,
          selector: web.labels,
          ports: [{ name: 'http', port: service.port, targetPort: 8000 }],
        },
      }),
    settings:
      settings &&
      manifest('v1 ConfigMap', settings.name, settings, {
        immutable: settings.immutable,
        data: { mode: settings.mode },
      }),
    secret:
      secret &&
      manifest('v1 Secret', 'keys', secret, {
        immutable: secret.immutable,
        data: { user: btoa(secret.user), password: secret.isGenerated ? GENERATED : btoa('committed') },
      }),
    job:
      job &&
      manifest('batch/v1 Job', 'migrate', job, {
        spec: {
          template: {
            spec: {
              restartPolicy: 'Never',
              containers: [{ name: 'main', image: `registry.example.com/migrate:${job.image}` }],
            },
          },
        },
      }),
    policy:
      policy &&
      manifest('networking.k8s.io/v1 NetworkPolicy', 'web', policy, {
        spec: { podSelector: { matchLabels: web.labels }, policyTypes: ['Ingress'] },
      }),
  };
}
