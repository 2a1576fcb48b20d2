import type { Random } from './random.ts';

type Retention = 'Retain' | 'Delete';

export interface Workload {
  labels: Record<string, string>;
  /** Null leaves the count to the cluster. */
  replicas: number | null;
  image: number;
  hasScratch: boolean;
  wave: number;
}

/** A generated application. A part that is null is left out. */
export interface Shop {
  format: 'plain' | 'helm' | 'kustomize';
  sync: { prune: boolean; pruneLast: boolean; serverSide: boolean };
  web: Workload & { strategy: 'RollingUpdate' | 'Recreate' };
  db: (Workload & { size: string; management: string; whenDeleted: Retention; whenScaled: Retention }) | null;
  claim: { name: string; user: 'web' | 'db'; storageClass: string; accessMode: string; wave: number } | null;
  /** A claim that no pod mounts. */
  archive: { wave: number } | null;
  service: { type: string; balancerClass: string | null; port: number; wave: number } | null;
  settings: { name: string; immutable: boolean; mode: string; wave: number } | null;
  secret: { immutable: boolean; isGenerated: boolean; user: string; wave: number } | null;
  job: { image: number; wave: number } | null;
  /** A NetworkPolicy for the pods of `web`. */
  policy: { wave: number } | null;
}

export function randomShop({ chance, pick }: Random): Shop {
  const format = pick(['plain', 'helm', 'kustomize'] as const);
  const hasWaves = chance(0.4);
  const wave = (...waves: number[]): number => (hasWaves ? pick(waves) : 0);
  const retention = (): Retention => pick(['Retain', 'Delete']);
  const workload = (app: string): Workload => ({
    labels: { app },
    replicas: pick([1, 2, 3, null]),
    image: 1,
    hasScratch: chance(0.3),
    wave: wave(0, 1, 2),
  });
  const db = chance(0.5)
    ? {
        ...workload('db'),
        size: '1Gi',
        management: 'OrderedReady',
        whenDeleted: retention(),
        whenScaled: retention(),
      }
    : null;
  // What pods need never comes in a later wave than they do, or the first sync would not end.
  const early = (): number => wave(-1, 0);
  return {
    format,
    sync: { prune: chance(0.85), pruneLast: chance(0.35), serverSide: chance(0.2) },
    web: { ...workload('web'), strategy: pick(['RollingUpdate', 'RollingUpdate', 'Recreate'] as const) },
    db,
    claim: chance(0.65)
      ? {
          name: 'files',
          user: db && chance(0.3) ? 'db' : 'web',
          storageClass: pick(['lab-standard', 'lab-standard', 'lab-retain']),
          accessMode: 'ReadWriteOnce',
          wave: early(),
        }
      : null,
    archive: chance(0.3) ? { wave: wave(0, 3) } : null,
    service: chance(0.7)
      ? { type: pick(['ClusterIP', 'LoadBalancer']), balancerClass: null, port: 80, wave: wave(0, 1, 3) }
      : null,
    settings: chance(0.5) ? { name: 'settings', immutable: chance(0.6), mode: 'safe', wave: early() } : null,
    secret: chance(0.5)
      ? {
          immutable: chance(0.5),
          isGenerated: format === 'helm' && chance(0.7),
          user: 'first-user',
          wave: early(),
        }
      : null,
    job: chance(0.3) ? { image: 1, wave: wave(-1, 0, 3) } : null,
    policy: chance(0.3) ? { wave: wave(0, 3) } : null,
  };
}
