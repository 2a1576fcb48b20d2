import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { inDirectory } from '#lib/source/render/fixture.ts';
import { applicationManifest, unique, until, useLab } from '../lab/index.ts';
import { chart, values } from './fixtures.ts';
import { useFlows } from './use-flows.ts';

const { kube, gitea, argocd } = useLab();
const { thaw, broken, keep } = await useFlows();

const isKnown = ({ name }) =>
  until(`Thaw to know ${name}`, async () => (await thaw.get(`/owners?q=${name}`)).items[0]);

async function verdictOf(incident, remedy, other) {
  const { status, steps } = await thaw.plan(incident, remedy);
  return `${status}: ${steps[0].proof.checks.find(({ title }) => title.includes(other.name))?.detail}`;
}

describe.concurrent('an edit is judged for the other owners that share', () => {
  test('a directory', async () => {
    const { app, repo, commit } = await broken();
    const syncPolicy = { syncOptions: ['ServerSideApply=true'] };
    const newcomer = keep(
      await argocd.createApp({ repo, namespace: await kube.namespace('flow'), syncPolicy }),
    );
    await newcomer.synced(commit);
    await isKnown(newcomer);
    const { id } = await thaw.incident(app.name);

    expect(await verdictOf(id, 'keep-live', newcomer)).toMatch(
      /^refuted: .* refuses the change to spec.selector/,
    );
    expect(await verdictOf(id, 'force', newcomer)).toMatch(/^refuted: .* stops its sync/);
    expect(await verdictOf(id, 'recreate-once', newcomer)).toMatch(/^unproven: .* would run the hook too/);
  });

  test("an ApplicationSet's template", async () => {
    const [repo, first, second] = await Promise.all([
      gitea.createRepo(),
      kube.namespace('flow'),
      kube.namespace('flow'),
    ]);
    const name = unique('set');
    const set = (track, namespaces) => {
      const source = { path: 'chart', helm: { values: values(track, 'web:1') } };
      const { metadata, spec } = applicationManifest({ name: '{{ns}}', namespace: '{{ns}}', repo, source });
      const generators = [{ list: { elements: namespaces.map((ns) => ({ ns })) } }];
      const definition = { metadata: { name }, spec: { generators, template: { metadata, spec } } };
      return {
        'apps/set.yaml': stringify({
          apiVersion: 'argoproj.io/v1alpha1',
          kind: 'ApplicationSet',
          ...definition,
        }),
      };
    };
    const start = await repo.commit({ ...inDirectory('chart', chart('web')), ...set('blue', [first]) });
    const parent = await argocd.createApp({ repo, namespace: 'argocd', path: 'apps' });
    keep({
      ...parent,
      remove: () => parent.remove().then(() => kube.delete('ApplicationSet', 'argocd', name)),
    });
    await parent.synced(start);
    await until('the first Deployment', () => kube.find('Deployment', first, 'web'));
    await parent.synced(await repo.commit(set('green', [first, second])));
    await until('the second Deployment', () => kube.find('Deployment', second, 'web'));
    const { id } = await thaw.incident(first);

    expect(await verdictOf(id, 'keep-live', { name: second })).toMatch(
      /^refuted: .* refuses the change to spec.selector/,
    );
    expect(await verdictOf(id, 'ignore-field', { name: second })).toBe('proven: Its definition changes too.');
  });
});
