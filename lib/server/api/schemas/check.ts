import { z } from 'zod';
import { EFFECTS } from '#lib/forecast/types.ts';
import { severitySchema } from './forecast.ts';
import { pageQuerySchema } from './list.ts';
import { textSchema, timeSchema } from './values.ts';

const stateSchema = z.enum(['checking', 'passed', 'failed', 'unjudged']);

export const checkSchema = z
  .object({
    id: z.string(),
    state: stateSchema,
    summary: z.string(),
    risksData: z.boolean().describe('Its sync would lose data, or may'),
    awaitsAcceptance: z.boolean().describe('It would erase data, and nobody has accepted that yet'),
    repository: z.string(),
    pullRequest: z.object({
      number: z.int(),
      title: z.string(),
      author: z.string().nullable(),
      url: z.string(),
      state: z.string().describe('open, merged or closed'),
      head: z.string(),
      base: z.string(),
      commit: z.string(),
    }),
    checkedAt: timeSchema.nullable(),
  })
  .meta({ id: 'Check' });

const resultSchema = z.object({
  key: z.string(),
  kind: z.string(),
  namespace: z.string().nullable(),
  name: z.string(),
  cluster: z.string().nullable(),
  owner: z.object({ kind: z.string(), namespace: z.string().nullable(), name: z.string() }).nullable(),
  verdict: z.enum(['accepted', 'immutable', 'invalid', 'unknown']),
  action: z.enum(['create', 'update', 'prune']).nullable(),
  effect: z.enum(EFFECTS).nullable().describe('What the sync would do to the object'),
  harms: z
    .array(z.object({ text: z.string(), severity: severitySchema, acceptedBy: z.string().nullable() }))
    .describe('What follows from that, worst first'),
  message: z.string().nullable(),
  fields: z.array(
    z.object({
      path: z.string(),
      live: z.unknown(),
      desired: z.unknown(),
      origin: z
        .object({ file: z.string(), line: z.int(), commit: z.string(), fileUrl: z.string().nullable() })
        .nullable(),
    }),
  ),
  advice: z.array(z.string()).describe('The safest remedy, or the cost of one that is in place'),
  risksData: z.boolean(),
  erasesData: z.boolean(),
  fixable: z.boolean(),
});

export const checkDetailSchema = checkSchema
  .extend({ results: z.array(resultSchema), errors: z.array(z.string()) })
  .meta({ id: 'CheckDetail' });

export const checkQuerySchema = pageQuerySchema.extend({ state: stateSchema.optional() });

export const fixRequestSchema = z.strictObject({ key: textSchema(100).describe("A fixable result's key") });

export const fixSchema = z.object({ incidentId: z.string() });

export type CheckBody = z.infer<typeof checkSchema>;
export type CheckDetailBody = z.infer<typeof checkDetailSchema>;
export type FixBody = z.infer<typeof fixSchema>;
