import { ifReadable } from '#lib/base/errors/problem.ts';
import { textAt } from '#lib/base/kube/read.ts';
import { locateDestination } from '../flux/destination.ts';
import { commitOf } from '../flux/revisions.ts';
import { withoutSecrets } from '../flux/secrets.ts';
import type { OwnerTool, ReadObject } from '../types.ts';
import { requestedChart, summaryOfChart } from './chart.ts';
import { syncStateOf } from './observe.ts';
import { releaseNamespaceOf } from './spec.ts';

export const locate: NonNullable<OwnerTool['locate']> = async (object, mayThrow) => {
  const read: ReadObject = (ref) => ifReadable(mayThrow(ref));
  const request = await requestedChart(object, read);
  const [source, destination, state] = await Promise.all([
    read(request.source),
    locateDestination(object, releaseNamespaceOf(object), read),
    withoutSecrets(syncStateOf(object), object, read),
  ]);
  // The status names only the chart's version. For a chart in Git, its source has the commit.
  const commit =
    source?.kind === 'GitRepository' && commitOf(textAt(source, 'status', 'artifact', 'revision'));
  return {
    sources: [summaryOfChart(request, source)],
    destination,
    state,
    ...(commit && { revisions: [commit] }),
  };
};
