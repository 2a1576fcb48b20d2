import { z } from 'zod';
import type { KubeObject } from '#lib/base/kube/object.ts';

export const PIPELINE = { tool: 'pipeline', kind: 'Pipeline', namespace: null };

const text = z.string().nullable().default(null);

const specSchema = z.object({
  /** Without credentials. */
  repository: text,
  path: text,
  /** The branch or tag that the pipeline follows; null for the repository's default branch. */
  branch: text,
  namespace: text,
  /** The Argo CD project by which its team may deploy there. */
  project: text,
  release: text,
  values: z.array(z.string()).default([]),
});

const statusSchema = z.object({
  outcome: z.enum(['failure', 'success']),
  /** Differs for every report. */
  run: z.string(),
  commit: text,
  /** The rest is from the last failure. */
  appliedWith: z.enum(['kapp', 'pulumi', 'pulumi-chart', 'pulumi-chart-v4', 'pulumi-release']).nullable(),
  kappAppId: text,
  refused: z.object({ group: text, kind: z.string(), namespace: text, name: z.string() }).nullable(),
  applier: z.object({ type: z.enum(['server-side', 'client-side']), manager: z.string() }).nullable(),
});

const definitionSchema = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({ name: z.string() }),
  spec: specSchema,
  status: statusSchema,
});

/** What Thaw keeps of a pipeline's last report, in the shape of any other owner. It holds none of the log. */
export type Definition = z.infer<typeof definitionSchema>;

declare global {
  namespace PrismaJson {
    type PipelineDefinition = Definition;
  }
}

export function definitionOf(object: KubeObject): Definition {
  return definitionSchema.parse(object);
}
