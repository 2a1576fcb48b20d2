import { describe, expect, test } from 'vitest';
import recorded from '#e2e/flux/recorded/statuses.json' with { type: 'json' };
import { findObject } from '#lib/base/kube/object.ts';
import { seenFailures } from '#lib/workflows/incidents/failures.ts';
import { destinationOf, observeFully } from '../find.ts';
import { holder, kustomization, source } from './fixture.ts';
import { fluxKustomize } from './index.ts';

const COMMIT = 'a'.repeat(40);
const observed = (owner, ...objects) =>
  observeFully(fluxKustomize, owner, async (ref) => findObject(objects, ref) ?? null);

function withReady(ready, spec = {}, status = {}) {
  const conditions = [{ type: 'Ready', status: 'False', reason: 'ReconciliationFailed', ...ready }];
  return {
    ...kustomization(spec),
    status: { conditions, lastAttemptedRevision: `main@sha1:${COMMIT}`, ...status },
  };
}

describe("a Kustomization's status", () => {
  test.each([
    ['ready', 'in-sync'],
    ['progressing', 'undecided'],
    ['waiting', 'undecided'],
    ['failed', 'failing'],
  ])('that was recorded as %s reads as %s', (name, type) => {
    expect(fluxKustomize.observe({ ...kustomization(), status: recorded.statuses[name] }).state.type).toBe(
      type,
    );
  });

  test('decides nothing when it is absent, odd, about health, or about an older spec', () => {
    const older = withReady({ status: 'True', observedGeneration: 1 });
    const owners = [
      kustomization(),
      { ...kustomization(), spec: 7, status: { conditions: [null, 'Ready'] } },
      withReady({ reason: 'HealthCheckFailed' }),
      withReady({ reason: 'ArtifactFailed', message: 'Source artifact not found, retrying in 30s' }),
      { ...older, metadata: { ...older.metadata, generation: 2 } },
    ];
    expect(owners.map((owner) => fluxKustomize.observe(owner).state.type)).toEqual(
      owners.map(() => 'undecided'),
    );
  });

  test.each([
    `main@sha1:${COMMIT}`,
    `refs/pull/1/head@sha1:${COMMIT}`,
    `sha1:${COMMIT}`,
    `release/1/${COMMIT}`,
  ])('gives the commit of %s', (lastAttemptedRevision) => {
    expect(fluxKustomize.observe(withReady({}, {}, { lastAttemptedRevision })).revisions).toEqual([COMMIT]);
  });

  test('names the refused object alone, with its group from the inventory', () => {
    const message =
      'ClusterRoleBinding/system:web dry-run failed (Invalid): ClusterRoleBinding.rbac.authorization.k8s.io "system:web" is invalid: roleRef: Invalid value: {"Name":"b"}: cannot change roleRef\nNamespace/shop configured\n';
    const entries = [
      { id: '_system__web_rbac.authorization.k8s.io_ClusterRoleBinding' },
      { id: '_shop__Namespace' },
    ];
    const { state } = fluxKustomize.observe(withReady({ message }, {}, { inventory: { entries } }));
    const binding = {
      group: 'rbac.authorization.k8s.io',
      kind: 'ClusterRoleBinding',
      namespace: null,
      name: 'system:web',
    };
    expect(state.inventory).toEqual([
      binding,
      { group: '', kind: 'Namespace', namespace: null, name: 'shop' },
    ]);
    expect(seenFailures(state, {})).toMatchObject([{ ...binding, cause: 'immutable-field' }]);
  });

  test.each([
    'Deployment/shop/web dry-run failed (Invalid): Deployment.apps "web" is invalid: spec.selector: Invalid value: {"matchLabels":{"tier":"OLD-OTTER"}}: field is immutable',
    'Claim/shop/web dry-run failed (Forbidden): admission webhook "a.example.com" denied the request: spec.key is immutable, got quiet-otter',
    'PersistentVolumeClaim/shop/web dry-run failed (Invalid): PersistentVolumeClaim "web" is invalid: spec: Forbidden: spec is immutable after creation\n  core.PersistentVolumeClaimSpec{\n- \tVolumeName: "OLD-OTTER",\n+ \tVolumeName: "quiet-otter",\n  }',
    'PersistentVolumeClaim/shop/web dry-run failed (Invalid): PersistentVolumeClaim "web" is invalid: spec: Forbidden: spec is immutable after creation\n@@ -9,7 +9,7 @@\n- "VolumeName": "OLD-OTTER",\n+ "VolumeName": "quiet-otter",\n',
  ])('loses what a Secret may have filled in, and still reads as an immutable field: %#', async (message) => {
    const owner = withReady(
      { message },
      { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'variables' }] } },
    );
    const { state } = await observed(owner, holder('Secret', 'variables', { key: 'quiet-otter' }));
    expect(JSON.stringify(state)).not.toMatch(/otter/i);
    expect(seenFailures(state, {})).toMatchObject([{ name: 'web', cause: 'immutable-field' }]);
  });

  test('says how to resume a suspended Kustomization', () => {
    expect(fluxKustomize.observe(kustomization({ suspend: true })).heldBack).toContain(
      'flux resume kustomization web --namespace flux-system',
    );
  });
});

describe("a Kustomization's references", () => {
  test('lead to its repository, without credentials, and to what it follows', async () => {
    const git = source({
      url: 'https://ci:hunter22@git.example.com/platform.git',
      ref: { branch: 'main', tag: 'v1' },
    });
    expect((await observed(kustomization(), git)).sources).toEqual([
      { repository: 'https://git.example.com/platform.git', path: 'app', chart: null, targetRevision: 'v1' },
    ]);
  });

  test('lead to a remote cluster only if Thaw was given it, and never to the local one', async () => {
    const [home, edge] = ['home', 'edge'].map((name) => ({
      name,
      server: `https://${name}.example.com`,
      servers: [],
    }));
    const clusters = {
      all: [home, edge],
      named: (name) => [home, edge].find((cluster) => cluster.name === name),
    };
    const secret = (server) =>
      holder('Secret', 'edge', {
        'value.yaml': `current-context: b\ncontexts: [{name: b, context: {cluster: c}}]\nclusters: [{name: a, cluster: {server: "${home.server}"}}, {name: c, cluster: {server: "${server}"}}]`,
      });
    const reached = async (kubeConfig, ...objects) =>
      destinationOf(clusters, home, (await observed(kustomization({ kubeConfig }), ...objects)).destination);
    const secretRef = { name: 'edge' };
    expect(await reached({ secretRef }, secret('https://edge.example.com:443/'))).toBe(edge);
    expect(
      await reached({ configMapRef: secretRef }, holder('ConfigMap', 'edge', { address: edge.server })),
    ).toBe(edge);
    expect(await reached({ secretRef }, secret('https://other.example.com'))).toBeNull();
    expect(await reached({ secretRef })).toBeNull();
  });
});
