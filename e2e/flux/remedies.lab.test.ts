import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { printObjects } from '#lib/base/yaml/print.ts';
import { inDirectory } from '#lib/source/render/fixture.ts';
import { inHelmRepository } from '../flux-helm/charts.ts';
import { unique, until } from '../lab/index.ts';
import { claim, userOfClaim, workload } from '../remedies/sources.ts';
import { FLUX_NAMESPACE, REAL_ONLY } from './index.ts';
import { DEFINITION, deployed, released } from './stage.ts';
import { fix, useFlux } from './use-flux.ts';

const chartOf = (version, objects) => ({
  'Chart.yaml': `apiVersion: v2\nname: web\nversion: ${version}\n`,
  'templates/all.yaml': printObjects(objects),
});

/** Each deploys `before`, and then commits `after`. */
const OWNERS = {
  async 'a Kustomization'(lab, before, after) {
    const stage = await deployed(lab, { 'app/all.yaml': printObjects(before) }, { spec: { wait: true } });
    return [stage, () => stage.push({ 'app/all.yaml': printObjects(after) })];
  },
  async 'a HelmRelease of a chart in Git'(lab, before, after) {
    const stage = await released(lab, inDirectory('chart', chartOf('1.0.0', before)));
    return [stage, () => stage.push(inDirectory('chart', chartOf('2.0.0', after)))];
  },
  async "a client-side HelmRelease of somebody else's chart"(lab, before, after) {
    const chart = await inHelmRepository(lab.kube, [chartOf('1.0.0', before), chartOf('2.0.0', after)]);
    const upgrade = { serverSideApply: 'disabled', remediation: { retries: 1 } };
    const stage = await released(lab, {}, { spec: { chart, install: { serverSideApply: false }, upgrade } });
    return [stage, () => stage.edit(DEFINITION, '1.0.0', '2.0.0')];
  },
};

describe("Flux's real controllers", REAL_ONLY, () => {
  const lab = useFlux();

  async function readyPods({ namespace }) {
    const pods = await lab.kube.list('Pod', namespace, 'app');
    return pods
      .filter(({ metadata, status }) => !metadata.deletionTimestamp && status.containerStatuses?.[0].ready)
      .map(({ metadata }) => metadata.uid)
      .toSorted((a, b) => a.localeCompare(b));
  }

  async function ordersOn(stage, name) {
    const { spec } = await stage.live('PersistentVolumeClaim', name);
    return join(lab.kube.volumeFolder(spec.volumeName), 'orders');
  }

  describe.concurrent.each(Object.entries(OWNERS))('take %s from break to resolved', (_owner, deploy) => {
    /** Afterwards nothing of a hook is left, in Git or on the cluster. */
    async function carry(remedy, [stage, breakIt]) {
      await breakIt();
      await fix(lab, stage, await lab.thaw.incident(stage.name), remedy);
      await until('the hook to go', async () => {
        const left = await Promise.all(['Job', 'Role'].map((kind) => lab.kube.list(kind, stage.namespace)));
        const owners = await lab.kube.list(stage.owner.kind, FLUX_NAMESPACE);
        const hooks = owners.filter(({ spec }) => /thaw\/.*\/thaw-(?!service)/.test(JSON.stringify(spec)));
        return left.flat().length === 0 && !JSON.stringify(hooks).includes(stage.name);
      });
      return stage;
    }

    test('with companion', async () => {
      const service = (loadBalancerClass) => ({
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name: 'edge' },
        spec: { type: 'LoadBalancer', loadBalancerClass, selector: { app: 'web' }, ports: [{ port: 443 }] },
      });
      const stage = await carry(
        'companion',
        await deploy(lab, [service()], [service('example.com/network')]),
      );
      expect((await stage.live('Service', 'edge')).spec.type).toBe('ClusterIP');
      expect(await stage.live('Service', 'edge-lb')).toMatchObject({
        spec: { loadBalancerClass: 'example.com/network' },
        status: { loadBalancer: { ingress: [{ ip: expect.any(String) }] } },
      });
    });

    test('with relabel, and pods ready throughout', async () => {
      const tiered = { app: 'web', tier: 'front' };
      const staged = await deploy(
        lab,
        [workload('Deployment', 'web')],
        [workload('Deployment', 'web', {}, tiered)],
      );
      const counts = [];
      const sampler = setInterval(
        () => void readyPods(staged[0]).then(({ length }) => counts.push(length)),
        500,
      );
      const stage = await carry('relabel', staged).finally(() => clearInterval(sampler));
      expect((await stage.live('Deployment')).spec.selector.matchLabels).toEqual(tiered);
      expect(Math.min(...counts)).toBe(2);
    });

    test('with orphan-recreate, around the same pods', async () => {
      const db = (podManagementPolicy) => [workload('StatefulSet', 'db', { podManagementPolicy })];
      const staged = await deploy(lab, db('OrderedReady'), db('Parallel'));
      const pods = await readyPods(staged[0]);
      const stage = await carry('orphan-recreate', staged);
      expect((await stage.live('StatefulSet', 'db')).spec.podManagementPolicy).toBe('Parallel');
      expect([pods.length, await readyPods(stage)]).toEqual([2, pods]);
    });

    test.each(['bound again', 'copied'])('with rebind-volume, and the data %s', async (way) => {
      const ssd = {
        apiVersion: 'storage.k8s.io/v1',
        kind: 'StorageClass',
        metadata: { name: unique('ssd') },
      };
      await lab.kube.apply({ ...ssd, provisioner: 'lab.example.com', parameters: { type: 'ssd' } });
      const change =
        way === 'copied' ? { storageClassName: ssd.metadata.name } : { accessModes: ['ReadWriteMany'] };
      const staged = await deploy(
        lab,
        ...[{}, change].map((spec) => [claim('data', spec), userOfClaim('data')]),
      );
      const before = await ordersOn(staged[0], 'data');
      await writeFile(before, 'precious');
      const stage = await carry('rebind-volume', staged);
      const after = await ordersOn(stage, 'data');
      expect((await stage.live('PersistentVolumeClaim', 'data')).spec).toMatchObject(change);
      expect([after === before, await readFile(after, 'utf8')]).toEqual([way === 'bound again', 'precious']);
      expect(await readyPods(stage)).toHaveLength(2);
    });
  });
});
