import { beforeAll, describe, expect, test } from 'vitest';
import { getAt } from '#lib/base/kube/path.ts';
import { printObjects } from '#lib/base/yaml/print.ts';
import { WEB_CHART } from '#lib/owners/flux-helm/fixture.ts';
import { conditionOf, isReady } from '#lib/owners/flux/conditions.ts';
import { inDirectory } from '#lib/source/render/fixture.ts';
import { FLUX_NAMESPACE } from '../flux/index.ts';
import { DEFINITION, released } from '../flux/stage.ts';
import { fix, offers, useFlux } from '../flux/use-flux.ts';
import { inHelmRepository, VENDOR_CHART } from './charts.ts';
import {
  DATABASE_CHART,
  DATABASE_RELEASE,
  growVolume,
  guardVolumes,
  installShardedClusters,
  SIZE,
} from './database.ts';
import { recordStatuses } from './record.ts';

const TIER = 'spec.selector.matchLabels.tier';
const lab = useFlux();

beforeAll(async () => {
  await installShardedClusters(lab.kube);
  const { THAW_FLUX_RECORD } = process.env;
  if (lab.flux.isReal && THAW_FLUX_RECORD) lab.stack.defer(recordStatuses(lab.kube, THAW_FLUX_RECORD));
});

const lineOf = async ({ repo }, { file, line }) => (await repo.read(file)).split('\n')[line - 1].trim();
const tierOf = async ({ live }) => (await live('Deployment')).spec.selector.matchLabels.tier;
const holder = (kind, name, data) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace: FLUX_NAMESPACE },
  ...data,
});

function addedLines({ diff }) {
  return diff.match(/^\+(?!\+\+).*/gm).map((line) => line.slice(1).trim());
}

async function grownOutsideGit() {
  const release = await released(lab, DATABASE_CHART, { spec: DATABASE_RELEASE });
  const { name, namespace } = release;
  lab.stack.defer((await guardVolumes(lab.kube, namespace)).stop);
  await growVolume(lab.kube, namespace);
  await lab.flux.request('HelmRelease', name);
  const size = async () => getAt(await release.live('SGShardedCluster', 'orders'), SIZE);
  return { release, size, incident: await lab.thaw.incident(name) };
}

describe.concurrent('a HelmRelease', () => {
  test('whose drift check is refused despite an ignore rule is explained, and keep-live puts the size into Git', async () => {
    const { release, size, incident } = await grownOutsideGit();
    expect(incident, incident.diagnosis.notes.join('\n')).toMatchObject({
      cause: 'immutable-field',
      owner: { tool: 'flux-helm', kind: 'HelmRelease' },
      resource: { group: 'stackgres.io', kind: 'SGShardedCluster', name: 'orders' },
      fields: [{ path: SIZE.join('.'), live: '20Gi', desired: '10Gi', origin: { file: DEFINITION } }],
    });
    expect(await lineOf(release, incident.fields[0].origin)).toBe('size: 10Gi');
    const notes = incident.diagnosis.notes.join('\n');
    expect(notes).toContain('under driftDetection.ignore does not help');
    expect(notes).toContain('outside Git, by autoscaler');
    expect(await offers(lab, incident)).toMatchObject({
      'keep-live': { available: true, recommended: true },
      'skip-drift-check': { available: true, risk: { downtime: 'none', dataLoss: 'none' } },
      'ignore-field': { available: false },
      force: { available: false },
    });

    const plan = await fix(lab, release, incident, 'keep-live');
    expect(addedLines(plan.steps[0])).toEqual(['size: 20Gi']);
    expect(await size()).toBe('20Gi');
  });

  test('whose drift check is refused is ready again after skip-drift-check, with the volume as it was grown', async () => {
    const { release, size, incident } = await grownOutsideGit();
    await fix(lab, release, incident, 'skip-drift-check');
    const { spec } = await release.reaches('ready', isReady);
    expect(spec.driftDetection.ignore[1]).toMatchObject({ paths: [''], target: { name: 'orders' } });
    expect([spec.values.shards.size, await size()]).toEqual(['10Gi', '20Gi']);
  });

  test('that was rolled back stays open, and keep-live edits its ConfigMap and resets its retries', async () => {
    await lab.kube.apply(
      holder('Secret', 'web', { stringData: { 'values.yaml': 'password: correct-horse\n' } }),
    );
    const values = printObjects([
      holder('ConfigMap', 'web', { data: { 'values.yaml': 'image: web:1\ntier: front\n' } }),
    ]);
    const release = await released(
      lab,
      { ...inDirectory('chart', WEB_CHART), 'cluster/values.yaml': values },
      {
        spec: {
          valuesFrom: ['ConfigMap', 'Secret'].map((kind) => ({ kind, name: 'web' })),
          upgrade: { remediation: { retries: 1 } },
        },
      },
    );
    const commit = await release.edit('cluster/values.yaml', /web:1([^]*)front/, 'web:2$1back');
    await lab.flux.applied(release.parent, commit);
    await lab.flux.request('HelmRelease', release.name);
    await release.reaches('stalled', (live) => conditionOf(live, 'Stalled'));
    const incident = await lab.thaw.incident(release.name, ({ diagnosis }) => diagnosis.state === 'done');
    expect(incident).toMatchObject({
      status: 'open',
      fields: [
        { path: TIER, live: 'front', desired: 'back', origin: { file: 'cluster/values.yaml', commit } },
      ],
    });
    expect(await lineOf(release, incident.fields[0].origin)).toBe('tier: back');

    const plan = await fix(lab, release, incident, 'keep-live');
    expect(plan.steps[0].diff).toMatch(/^\+ +tier: front$/m);
    expect(plan.steps[0].diff).toContain('reconcile.fluxcd.io/resetAt');
    const { spec } = await lab.kube.get('Deployment', release.namespace, 'web');
    expect(spec.template.spec.containers[0].image).toBe('web:2');
    expect(JSON.stringify([incident, plan, await lab.thaw.get('/audit')])).not.toContain('correct-horse');
  });

  test('whose upgrade fails under upgrade.force gets the new selector from a Helm hook in a new chart version', async () => {
    const release = await released(lab, inDirectory('chart', WEB_CHART), {
      spec: { values: { tier: 'front' }, upgrade: { force: true } },
    });
    const commit = await release.edit(DEFINITION, 'tier: front', 'tier: back');
    const incident = await lab.thaw.incident(release.name);
    expect(incident.fields).toMatchObject([{ path: TIER, origin: { file: DEFINITION, commit } }]);
    expect(incident.diagnosis.notes.join()).toContain('upgrade.force does not help');
    expect(await offers(lab, incident)).toMatchObject({
      force: { available: false },
      'skip-drift-check': { available: false },
    });

    await fix(lab, release, incident, 'recreate-once');
    expect(await tierOf(release)).toBe('back');
    expect(await release.repo.read('chart/Chart.yaml')).toContain('version: 1.0.2');
  });

  test("whose parent fills its values from a Secret shows them nowhere, and gets a hook beside somebody else's chart", async () => {
    const secret = (tier) => holder('Secret', 'keys', { data: { TIER: btoa(tier) } });
    await lab.kube.apply(secret('quiet-otter'));
    const release = await released(
      lab,
      {},
      {
        spec: { chart: await inHelmRepository(lab.kube, [WEB_CHART]), values: { tier: '${TIER}' } },
        parent: { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'keys' }] } },
      },
    );
    await lab.kube.apply(secret('silent-heron'));
    await lab.flux.request('Kustomization', release.parent);
    const incident = await lab.thaw.incident(release.name);
    expect(incident.fields).toMatchObject([{ path: TIER, live: '[redacted]', desired: '[redacted]' }]);
    expect(await lineOf(release, incident.fields[0].origin)).toBe('tier: ${TIER}');
    const offered = await offers(lab, incident);
    expect(offered['keep-live']).toMatchObject({
      available: false,
      reason: expect.stringContaining('key TIER'),
    });

    const plan = await fix(lab, release, incident, 'recreate-once');
    expect(await tierOf(release)).toBe('silent-heron');
    expect(await release.repo.read(DEFINITION)).toBe(printObjects([release.owner]));
    const [{ id }] = (await lab.thaw.get(`/owners?q=${release.name}`)).items;
    const paths = [
      `/incidents/${incident.id}`,
      `/plans/${plan.id}`,
      `/owners/${id}/objects`,
      '/audit?limit=1000',
    ];
    const shown = [
      incident,
      offered,
      await release.repo.pullRequests(),
      await Promise.all(paths.map((path) => lab.thaw.get(path))),
    ];
    expect(JSON.stringify(shown) + lab.thaw.process().output()).not.toMatch(/quiet-otter|silent-heron/);
  });

  test("whose chart has no value for a load balancer's class gets a companion Service", async () => {
    const chart = await inHelmRepository(lab.kube, [VENDOR_CHART]);
    const values = { data: { note: 'none' }, expose: { type: 'loadBalancer' } };
    const release = await released(lab, {}, { spec: { chart, values } });
    const { uid } = (await release.live('Service', 'edge')).metadata;
    const [{ id }] = (await lab.thaw.get(`/owners?q=${release.name}`)).items;
    await lab.thaw.post(`/owners/${id}/changes`, {
      object: { group: '', kind: 'Service', namespace: release.namespace, name: 'edge' },
      path: 'spec.loadBalancerClass',
      value: 'example.com/network',
    });
    const incident = await lab.thaw.incident(release.name);
    expect(await offers(lab, incident)).toMatchObject({ companion: { recommended: true } });

    await fix(lab, release, incident, 'companion');
    expect(await release.live('Service', 'edge')).toMatchObject({
      metadata: { uid },
      spec: { type: 'ClusterIP' },
    });
    expect(await release.live('Service', 'edge-lb')).toMatchObject({
      spec: { loadBalancerClass: 'example.com/network', selector: { app: 'web' } },
      status: { loadBalancer: { ingress: [{ ip: expect.any(String) }] } },
    });
  });

  test("gets a new version of somebody else's chart that has no key for the field through a post-renderer", async () => {
    const newer = {
      ...WEB_CHART,
      'Chart.yaml': WEB_CHART['Chart.yaml'].replace('1.0.0', '2.0.0'),
      'values.yaml': 'image: web:2\n',
      'templates/web.yaml': WEB_CHART['templates/web.yaml'].replaceAll('{{ .Values.tier }}', 'edge'),
    };
    const release = await released(
      lab,
      {},
      { spec: { chart: await inHelmRepository(lab.kube, [WEB_CHART, newer]) } },
    );
    const commit = await release.edit(DEFINITION, '1.0.0', '2.0.0');
    const incident = await lab.thaw.incident(release.name);
    expect(incident.fields).toMatchObject([
      { path: TIER, desired: 'edge', origin: { via: 'chart-version', commit } },
    ]);

    const plan = await fix(lab, release, incident, 'keep-live');
    expect(addedLines(plan.steps[0])).toContain('postRenderers:');
    const { spec } = await lab.kube.get('Deployment', release.namespace, 'web');
    expect([await tierOf(release), spec.template.spec.containers[0].image]).toEqual(['default', 'web:2']);
  });
});
