import type { Random } from './random.ts';
import type { Shop } from './shop.ts';

/** Gives the parts that change, or nothing where the shop has no such part. */
type Edit = (shop: Shop) => Partial<Shop> | null | false;

/** Each of these is refused by the API server. */
const BLOCKED: Record<string, Edit> = {
  'add a selector label': ({ web }) => ({ web: { ...web, labels: { ...web.labels, tier: 'front' } } }),
  'change a selector label': ({ web }) => ({ web: { ...web, labels: { ...web.labels, app: 'shop' } } }),
  "add to a StatefulSet's selector": ({ db }) =>
    db && { db: { ...db, labels: { ...db.labels, tier: 'back' } } },
  'grow a claim template': ({ db }) => db && { db: { ...db, size: '2Gi' } },
  'start pods in parallel': ({ db }) => db && { db: { ...db, management: 'Parallel' } },
  "change a claim's access mode": ({ claim }) =>
    claim && { claim: { ...claim, accessMode: 'ReadWriteMany' } },
  "change a claim's class": ({ claim }) => claim && { claim: { ...claim, storageClass: 'lab-fixed' } },
  'set a load balancer class': ({ service }) =>
    service?.type === 'LoadBalancer' && { service: { ...service, balancerClass: 'example.com/network' } },
  'edit an immutable ConfigMap': ({ settings }) =>
    settings?.immutable === true && { settings: { ...settings, mode: 'fast' } },
  'edit an immutable Secret': ({ secret }) =>
    secret?.immutable === true && { secret: { ...secret, user: 'second-user' } },
  "change a Job's image": ({ job }) => job && { job: { ...job, image: 2 } },
};

/** These ride along in the same commit, and a failed sync may hold them back. */
const ALONGSIDE: Record<string, Edit> = {
  'rename the claim': ({ claim }) => claim && { claim: { ...claim, name: 'shop-files' } },
  'drop the mounted claim': ({ claim }) => claim && { claim: null },
  'drop the unmounted claim': ({ archive }) => archive && { archive: null },
  'drop the StatefulSet': ({ db, claim }) => db && claim?.user !== 'db' && { db: null },
  'drop the Service': ({ service }) => service && { service: null },
  'rename the ConfigMap': ({ settings }) => settings && { settings: { ...settings, name: 'options' } },
  'release a new image': ({ web, db }) => ({ web: { ...web, image: 2 }, db: db && { ...db, image: 2 } }),
  'scale the Deployment to 1': ({ web }) => web.replicas !== 1 && { web: { ...web, replicas: 1 } },
  'scale the Deployment to 0': ({ web }) => ({ web: { ...web, replicas: 0 } }),
  'scale the StatefulSet to 1': ({ db }) => db && db.replicas !== 1 && { db: { ...db, replicas: 1 } },
  'delete claims on scaling': ({ db }) =>
    db?.whenScaled === 'Retain' && { db: { ...db, whenScaled: 'Delete' } },
  'move the port': ({ service }) => service && { service: { ...service, port: 8080 } },
  'give up the load balancer': ({ service }) =>
    service?.type === 'LoadBalancer' && { service: { ...service, type: 'ClusterIP', balancerClass: null } },
};

export interface Change {
  edits: string[];
  shop: Shop;
}

export function randomChange(shop: Shop, random: Random): Change {
  const blocked = [BLOCKED, ...(random.chance(0.2) ? [BLOCKED] : [])];
  const alongside = Array.from({ length: random.pick([0, 1, 2, 2, 3]) }, () => ALONGSIDE);
  // The blocked edits come last, so that no other takes their object away.
  return [...alongside, ...blocked].reduce<Change>(
    (change, edits) => {
      const isRenamed = (parts: Partial<Shop>): boolean =>
        edits === BLOCKED &&
        (['claim', 'settings'] as const).some((part) => parts[part] && parts[part].name !== shop[part]?.name);
      const fitting = Object.entries(edits).flatMap(([name, edit]) => {
        const parts = !change.edits.includes(name) && edit(change.shop);
        return parts && !isRenamed(parts) ? [{ name, parts }] : [];
      });
      if (fitting.length === 0) return change;
      const { name, parts } = random.pick(fitting);
      return { edits: [...change.edits, name], shop: { ...change.shop, ...parts } };
    },
    { edits: [], shop },
  );
}
