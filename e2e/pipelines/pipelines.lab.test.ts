import { stripTypeScriptTypes } from 'node:module';
import { runInNewContext } from 'node:vm';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '#lib/base/config/package-root.ts';
import { getAt, parsePath } from '#lib/base/kube/path.ts';
import { unique, useLab } from '../lab/index.ts';
import { OWN_APPS_ONLY, startThaw, type Thaw } from '../thaw/index.ts';
import { deployment, pulumiLog, runJob } from './jobs.ts';

const TOKEN = 'token-of-the-pipelines-test';
const { kube, gitea, kubeconfig } = useLab();
const drivers: string[] = [];
let thaw: Thaw;

beforeAll(async () => {
  thaw = await startThaw({ settings: OWN_APPS_ONLY, env: { THAW_ADMIN_TOKEN: TOKEN } });
});

afterAll(async () => {
  await thaw?.stop();
  for (const name of drivers) await kube.delete('CSIDriver', null, name);
});

function thawReport(input: string, flags: string[], token = TOKEN) {
  const env = { THAW_URL: thaw.url, THAW_TOKEN: token };
  return execa(process.execPath, [`${PACKAGE_ROOT}/lib/cli/main.ts`, 'report', ...flags], {
    input,
    env,
    reject: false,
  });
}

async function installDriver(spec: object) {
  const name = `${unique('disk')}.example.com`;
  drivers.push(name);
  const driver = { apiVersion: 'storage.k8s.io/v1', kind: 'CSIDriver', metadata: { name } };
  await kube.apply({ ...driver, spec });
  return { name, driver };
}

/** The options that the pasted transformation gives an object. */
function optionsFrom(text: string, object: object) {
  const code = /^transformations: .*?^\],$/ms.exec(text)![0];
  const options = {};
  runInNewContext(stripTypeScriptTypes(`({${code}}).transformations[0](object, options)`), {
    object,
    options,
  });
  return options as { replaceOnChanges?: string[]; deleteBeforeReplace?: boolean };
}

describe.concurrent('a pipeline', () => {
  test('that runs kubectl gets the line of Git and a pull request, from a pipe to the success', async () => {
    const [namespace, repo, name] = [
      await kube.namespace('job'),
      await gitea.createRepo({ webhook: false }),
      unique('web'),
    ];
    const deploy = (manifest: string) =>
      runJob(kubeconfig, { 'web.yaml': manifest }, ['kubectl', 'apply', '-n', namespace, '-f', '.']);
    await repo.commit({ 'k8s/web.yaml': deployment(name) });
    await deploy(deployment(name));
    const commit = await repo.commit({ 'k8s/web.yaml': deployment(name, 'shop') });
    const flags = ['--name', name, '--repository', repo.url, '--path', './k8s/'];
    const { text } = await deploy(deployment(name, 'shop'));

    const refused = await thawReport(text, flags, 'another-token');
    expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('THAW_TOKEN') });
    const sent = await thawReport(text, [...flags, '--revision', commit]);
    const incident = await thaw.incident(name);
    expect(sent).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining(`${thaw.url}/incidents/${incident.id}`),
    });
    expect(incident.resource).toMatchObject({ group: 'apps', namespace, name });
    expect(incident.fields).toMatchObject([
      {
        path: 'spec.selector.matchLabels.app',
        live: name,
        desired: 'shop',
        origin: { file: 'k8s/web.yaml', line: 9, commit },
      },
    ]);

    const plan = await thaw.plan(incident.id, 'keep-live');
    expect(plan.status).toBe('proven');
    await thaw.post(`/plans/${plan.id}/open`);
    const merged = await repo.merge(await thaw.pullRequest(plan.id));
    const passed = await deploy(await repo.read('k8s/web.yaml', merged));
    const resolved = await thawReport(passed.text, [
      ...flags,
      '--revision',
      merged,
      '--outcome',
      passed.outcome,
    ]);
    expect(resolved).toMatchObject({ exitCode: 0, stderr: '' });
    await thaw.untilPlan(plan.id, ({ status }) => status === 'done');
    expect(await thaw.incidents(name)).toMatchObject([{ status: 'resolved' }]);
  });

  test("that runs Helm is traced to its values file, with the release's name read from the live object", async () => {
    const [namespace, repo, release] = [
      await kube.namespace('job'),
      await gitea.createRepo({ webhook: false }),
      unique('shop'),
    ];
    const chart = {
      'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
      'chart/values.yaml': 'app: default\n',
      'chart/templates/web.yaml': deployment('"{{ .Release.Name }}-web"', '"{{ .Values.app }}"'),
    };
    const command = ['helm', 'upgrade', '--install', release, './chart', '-n', namespace, '-f', 'prod.yaml'];
    const deploy = (values: string) => runJob(kubeconfig, { ...chart, 'prod.yaml': values }, command);
    await repo.commit({ ...chart, 'prod.yaml': 'app: old\n' });
    await deploy('app: old\n');
    const commit = await repo.commit({ 'prod.yaml': 'app: new\n' });
    const source = {
      name: unique('job'),
      repository: repo.url,
      path: 'chart',
      revision: 'main',
      values: ['prod.yaml'],
    };
    await thaw.post('/reports', { ...(await deploy('app: new\n')), source });

    const incident = await thaw.incident(source.name);
    expect(incident.fields).toMatchObject([
      { live: 'old', desired: 'new', origin: { file: 'prod.yaml', line: 1, commit } },
    ]);
    const plan = await thaw.plan(incident.id, 'keep-live');
    await thaw.post(`/plans/${plan.id}/open`);
    await repo.merge(await thaw.pullRequest(plan.id));
    await thaw.post('/reports', { ...(await deploy(await repo.read('prod.yaml'))), source });
    await thaw.untilPlan(plan.id, ({ status }) => status === 'done');
  });

  test('that runs kubectl -k is traced to the kustomization', async () => {
    const [namespace, repo, name] = [
      await kube.namespace('job'),
      await gitea.createRepo({ webhook: false }),
      unique('web'),
    ];
    const plain = `namespace: ${namespace}\nresources: [web.yaml]\n`;
    const deploy = async (kustomization: string) => {
      const files = { 'web.yaml': deployment(name), 'kustomization.yaml': kustomization };
      await repo.commit(files);
      return runJob(kubeconfig, files, ['kubectl', 'apply', '--server-side', '-k', '.']);
    };
    await deploy(plain);
    const failed = await deploy(`${plain}commonLabels:\n  team: shop\n`);
    await thaw.post('/reports', { ...failed, source: { name, repository: repo.url } });
    const incident = await thaw.incident(name);
    expect(incident.fields).toMatchObject([
      { desired: 'shop', origin: { file: 'kustomization.yaml', line: 4 } },
    ]);
    expect((await thaw.plan(incident.id, 'keep-live')).status).toBe('proven');
  });

  test('without a repository gets the exact field, and a command that really clears the way', async () => {
    const [namespace, name] = [await kube.namespace('job'), unique('web')];
    const deploy = (app: string) =>
      runJob(kubeconfig, { 'web.yaml': deployment(name, app) }, [
        'kubectl',
        'apply',
        '-n',
        namespace,
        '-f',
        '.',
      ]);
    await deploy('old');
    await thaw.post('/reports', { ...(await deploy('new')), source: { name } });
    const incident = await thaw.incident(name);
    expect(incident.diagnosis.basis).toBe('dry-run');
    expect(incident.fields).toMatchObject([
      { path: 'spec.selector.matchLabels.app', live: 'old', desired: 'new', origin: null },
    ]);
    expect((await thaw.plan(incident.id, 'keep-live')).steps[0]?.manualPatch).toContain(
      '    matchLabels:\n      app: old\n',
    );

    const { steps } = await thaw.plan(incident.id, 'recreate-once');
    expect(await runJob(kubeconfig, {}, ['sh', '-ec', steps[0]!.manualPatch!])).toMatchObject({
      outcome: 'success',
    });
    expect(await deploy('new')).toMatchObject({ outcome: 'success' });
    await thaw.post(`/incidents/${incident.id}/diagnose`);
    await thaw.incident(name, ({ status }) => status === 'resolved');
  });

  test('of Pulumi whose Chart cannot update a CSIDriver is fixed by the code to paste', async () => {
    const { name, driver } = await installDriver({ attachRequired: true });
    const desired = { ...driver, spec: { attachRequired: false } };
    const refusal = await kube.apply(desired).then(
      () => '',
      (error: Error) => /CSIDriver\.storage.*/.exec(error.message)![0],
    );
    const source = { name: unique('disks') };
    await thaw.post('/reports', { text: pulumiLog(name, refusal), source });

    const incident = await thaw.incident(source.name);
    expect(incident.diagnosis.basis).toBe('dry-run');
    expect(incident.fields).toMatchObject([{ path: 'spec.attachRequired', live: true, desired: false }]);
    expect((await thaw.remedies(incident.id)).find(({ recommended }) => recommended)?.id).toBe(
      'pulumi-replace',
    );
    const text = (await thaw.plan(incident.id, 'pulumi-replace')).steps[0]!.manualPatch!;
    expect(optionsFrom(text, { ...desired, metadata: { name: 'another' } })).toEqual({});

    // What Pulumi's engine does with these options.
    const { replaceOnChanges = [], deleteBeforeReplace } = optionsFrom(text, desired);
    const live = await kube.get('CSIDriver', null, name);
    const replaces = replaceOnChanges
      .map(parsePath)
      .some((path) => getAt(live, path) !== getAt(desired, path));
    if (replaces && deleteBeforeReplace) await kube.delete('CSIDriver', null, name);
    await kube.apply(desired);
    await thaw.post('/reports', { text: '', outcome: 'success', source });
    expect(await thaw.incidents(source.name)).toMatchObject([{ status: 'resolved' }]);
  });

  test.for(['docs', 'missing'])(
    'whose path %s does not give the object still gets the field and a remedy',
    async (path) => {
      const { name } = await installDriver({ attachRequired: true });
      const repo = await gitea.createRepo({ webhook: false });
      await repo.commit({ 'docs/example.yaml': deployment('example') });
      const text = `The CSIDriver "${name}" is invalid: spec.attachedRequired: Invalid value: false: field is immutable`;
      await thaw.post('/reports', { text, source: { name, repository: repo.url, path } });
      const incident = await thaw.incident(name, ({ fields }) => fields.length > 0);
      expect(incident.diagnosis.notes.at(-1)).toContain('the path');
      expect((await thaw.plan(incident.id, 'keep-live')).steps[0]?.manualPatch).toContain(
        'attachRequired: true',
      );
    },
  );

  test('whose podInfoOnMount an older cluster refused is told that this one accepts it', async () => {
    const { name } = await installDriver({ podInfoOnMount: false });
    const refusal = `CSIDriver.storage.k8s.io "${name}" is invalid: spec.podInfoOnMount: Invalid value: true: field is immutable`;
    const source = { name: unique('disks') };
    await thaw.post('/reports', { text: pulumiLog(name, refusal), source });
    const incident = await thaw.incident(source.name);
    expect(incident.diagnosis.notes).toContainEqual(
      expect.stringContaining('The cluster accepts this change now'),
    );
    expect((await thaw.remedies(incident.id)).find(({ recommended }) => recommended)?.id).toBe(
      'pulumi-replace',
    );
  });
});
