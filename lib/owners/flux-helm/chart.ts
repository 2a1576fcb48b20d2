import { posix } from 'node:path';
import type { KubeObject, ObjectRef } from '#lib/base/kube/object.ts';
import { getAt, type Path } from '#lib/base/kube/path.ts';
import { listAt, textAt } from '#lib/base/kube/read.ts';
import { cleanPath, sourceRefAt, summaryOf } from '../flux/sources.ts';
import type { ReadObject, SourceSummary } from '../types.ts';

/** Which chart a release asks for, whether through `spec.chart`, a HelmChart or an OCIRepository. */
export interface ChartRequest {
  source: ObjectRef;
  /** A name in a chart repository, or a directory in Git. Empty where the source is the chart itself. */
  chart: string;
  version: string;
  valuesFiles: string[];
  ignoreMissingValuesFiles: boolean;
  /** Whether a chart in Git is built again for every commit, and not only for a new version. */
  followsCommits: boolean;
  /** The object that says all this, and where in it. */
  asker: KubeObject;
  path: Path;
}

export function declaredChart(owner: KubeObject): ChartRequest {
  const request = requestAt(owner, ['spec', 'chart', 'spec']);
  return getAt(owner, ['spec', 'chartRef'])
    ? { ...request, source: sourceRefAt(owner, 'spec', 'chartRef') }
    : request;
}

/** Follows `spec.chartRef` through a HelmChart to its source. */
export async function requestedChart(owner: KubeObject, read: ReadObject): Promise<ChartRequest> {
  const declared = declaredChart(owner);
  const helmChart = declared.source.kind === 'HelmChart' && (await read(declared.source));
  return helmChart ? requestAt(helmChart, ['spec']) : declared;
}

function requestAt(asker: KubeObject, path: Path): ChartRequest {
  const spec = getAt(asker, path);
  // Before v2 there is also a single `valuesFile`, which comes first.
  const files = [getAt(spec, ['valuesFile']), ...listAt(spec, 'valuesFiles')];
  return {
    source: sourceRefAt(asker, ...path, 'sourceRef'),
    chart: textAt(spec, 'chart') ?? '',
    version: textAt(spec, 'version') || '*',
    valuesFiles: files.flatMap((file) => (file && typeof file === 'string' ? cleanPath(file) : [])),
    ignoreMissingValuesFiles: getAt(spec, ['ignoreMissingValuesFiles']) === true,
    followsCommits: textAt(spec, 'reconcileStrategy') === 'Revision',
    asker,
    path,
  };
}

export function summaryOfChart(
  { source: ref, chart, version }: ChartRequest,
  source: KubeObject | null,
): SourceSummary {
  if (ref.kind === 'GitRepository' || ref.kind === 'Bucket')
    return summaryOf(ref, source, cleanPath(chart) || '.');
  const summary = summaryOf(ref, source, null);
  return chart
    ? { ...summary, chart, targetRevision: version }
    : { ...summary, chart: posix.basename(summary.repository) };
}
