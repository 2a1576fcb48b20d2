import { z } from 'zod';
import { count, flag, list, part, text } from '../lenient.ts';

const source = part({ repoURL: text, path: text, chart: text, targetRevision: text });
const resource = { group: text, kind: text, namespace: text, name: text };
const revisions = { revision: text, revisions: list(text) };
const wholeSources = { source: z.unknown().optional(), sources: z.unknown().optional() };

/** As much of an Application as tells how its sync stands. */
export const statusSchema = z.object({
  spec: part({
    project: text,
    destination: part({ server: text, name: text, namespace: text }),
    source,
    sources: list(source),
    sourceHydrator: part({ drySource: source }),
    ignoreDifferences: list(part(resource)),
    syncPolicy: part({
      automated: z.object({ enabled: z.boolean().nullish(), prune: flag }).nullish().catch(null),
      syncOptions: list(text),
    }),
  }),
  status: part({
    sync: part({ status: text, ...revisions, comparedTo: part(wholeSources) }),
    history: list(part({ ...revisions, ...wholeSources })),
    health: part({ status: text }),
    conditions: list(part({ type: text, message: text })),
    resources: list(part({ ...resource, status: text, requiresPruning: flag })),
    operationState: part({
      phase: text,
      message: text,
      startedAt: text,
      retryCount: count,
      operation: part({
        retry: part({ limit: count, refresh: flag }),
        sync: part({ ...revisions, dryRun: flag, syncOptions: list(text) }),
      }),
      syncResult: part({
        ...revisions,
        ...wholeSources,
        resources: list(part({ ...resource, status: text, message: text, hookType: text, hookPhase: text })),
      }),
    }),
  }),
});

export type ApplicationStatus = z.infer<typeof statusSchema>;
