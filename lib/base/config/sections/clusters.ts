import { z } from 'zod';

export const DEFAULT_REQUESTS_PER_SECOND = 200;

const clusterSchema = z.strictObject({
  name: z.string().min(1),
  context: z.string().min(1).optional(),
  namespaces: z.array(z.string().min(1)).optional(),
  servers: z.array(z.url()).optional(),
  requestsPerSecond: z.int().positive().optional(),
});

export const clustersSchema = z
  .array(clusterSchema)
  .refine((clusters) => new Set(clusters.map(({ name }) => name)).size === clusters.length, {
    message: 'Two clusters have the same name.',
  })
  .default([]);

export type ClusterSettings = z.infer<typeof clustersSchema>;
