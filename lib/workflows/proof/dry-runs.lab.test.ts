import { expect, test } from 'vitest';
import { useLab } from '#e2e/lab/index.ts';
import { refOf } from '#lib/base/kube/object.ts';
import { loadClusters } from '#lib/clients/cluster/clusters.ts';
import { ownerOf } from '#lib/remedies/fixture.ts';
import { marked } from '#lib/source/edit/added/mark.ts';
import { checkByDryRun } from './dry-runs.ts';

const { kube, kubeconfig } = useLab();
const [destination] = loadClusters([], { KUBECONFIG: kubeconfig }).all;
const namespace = await kube.namespace('dry-runs');
const settings = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace } });
await kube.apply([settings('theirs'), marked(settings('ours'), 'extra')]);

async function outcomeOf(change, object) {
  const owner = ownerOf();
  const step = { changes: [change], passages: [] };
  const proposal = { step, owner: owner.object, render: { objects: [object], hooks: [] } };
  const differences = { added: [object], changed: [] };
  const [check] = await checkByDryRun({ ...owner, destination }, {}, proposal, differences, false);
  return check.outcome;
}

test.each([
  ['free', 'passed'],
  ['theirs', 'failed'],
])('a rename to the name %s, as the cluster has it, has %s', async (name, outcome) => {
  const change = { type: 'rename', object: refOf(settings('old')), name };
  expect(await outcomeOf(change, settings(name))).toBe(outcome);
});

test.each([
  ['free', 'passed'],
  ['ours', 'passed'],
  ['theirs', 'failed'],
])('adding an object whose name is %s on the cluster has %s', async (name, outcome) => {
  const change = { type: 'add-objects', name: 'extra', objects: [settings(name)] };
  expect(await outcomeOf(change, marked(settings(name), 'extra'))).toBe(outcome);
});
