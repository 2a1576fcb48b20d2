import { z } from 'zod';
import { Problem } from '#lib/base/errors/problem.ts';
import type { JsonObject } from '#lib/base/kube/json.ts';
import { repositoryPath } from '#lib/clients/git/tree.ts';
import type { Tree } from '#lib/clients/git/types.ts';
import type { RenderContext } from '../context.ts';
import { downloadChart, loadChartDirectory } from '../helm/chart.ts';
import { inspectChart, type InspectedChart } from '../helm/inspect.ts';
import { under } from '../program.ts';
import { foldKey } from './references.ts';

const CHART_HOME = '.thaw/charts';

// Strict, since Kustomize turns these into Helm's arguments.
const helmSchema = z.strictObject({
  helmGlobals: z
    .strictObject({ chartHome: z.string().optional(), configHome: z.string().optional() })
    .nullish(),
  helmCharts: z
    .array(
      z
        .strictObject({
          name: z.string(),
          repo: z.string(),
          version: z.coerce.string(),
          releaseName: z.string().regex(/^[a-z\d]/),
          namespace: z.string(),
          nameTemplate: z.string(),
          valuesFile: z.string(),
          additionalValuesFiles: z.array(z.string().regex(/^[^,"]+$/)),
          valuesInline: z.record(z.string(), z.json()),
          valuesMerge: z.string(),
          apiVersions: z.array(z.string()),
          kubeVersion: z.coerce.string(),
          includeCRDs: z.boolean(),
          skipHooks: z.boolean(),
          skipTests: z.boolean(),
          debug: z.boolean(),
          devel: z.boolean(),
        })
        .partial()
        .required({ name: true }),
    )
    .nullish(),
});

/** Points each of a kustomization's `helmCharts` at a copy beside it, so that Helm downloads nothing. */
export async function withLocalCharts(
  kustomization: JsonObject,
  tree: Tree,
  directory: string,
  context: RenderContext,
): Promise<{ kustomization: JsonObject; charts: InspectedChart[] }> {
  const helmEntries = Object.entries(kustomization).filter(([key]) => foldKey(key).startsWith('helm'));
  if (helmEntries.length === 0) return { kustomization, charts: [] };
  const parsed = helmSchema.safeParse(Object.fromEntries(helmEntries));
  if (!parsed.success) {
    throw new Problem(
      'invalid',
      `The kustomization in ${directory || 'the root'} has Helm settings that Thaw does not render. Correct them:\n${z.prettifyError(parsed.error)}`,
    );
  }
  const home = parsed.data.helmGlobals?.chartHome ?? 'charts';
  const charts: InspectedChart[] = [];
  const helmCharts: JsonObject[] = [];
  for (const { name, repo, version = '', ...rest } of parsed.data.helmCharts ?? []) {
    const vendored = repositoryPath(directory, home, repo && version ? `${name}-${version}` : '', name);
    const chart = await inspectChart(
      repo && !(await tree.stat(vendored))
        ? await downloadChart(repo, name, version, context)
        : await loadChartDirectory(tree, vendored, context),
    );
    const copy = `chart-${charts.length}`;
    charts.push({ ...chart, files: under(`${CHART_HOME}/${copy}`, chart.files) });
    helmCharts.push({ ...rest, name: copy });
  }
  return { kustomization: { ...kustomization, helmGlobals: { chartHome: CHART_HOME }, helmCharts }, charts };
}
