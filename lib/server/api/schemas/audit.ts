import { z } from 'zod';
import { pageQuerySchema } from './list.ts';
import { textSchema, timeSchema } from './values.ts';

export const auditEntrySchema = z
  .object({
    sequence: z.int(),
    at: timeSchema,
    actor: z.string().describe("A person, or `thaw` for Thaw's own acts"),
    action: z.string(),
    subject: z.string().describe('Such as incidents/ID or incidents/ID/plans/ID'),
    text: z.string(),
    incidentId: z.string().nullable(),
    cluster: z.string().nullable(),
    namespace: z.string().nullable(),
    project: z.string().nullable(),
    details: z.unknown().describe('Such as the `diff` that was proposed and the `risk` that was accepted'),
    hash: z.string(),
  })
  .meta({ id: 'AuditEntry' });

const momentSchema = z
  .union(
    [z.iso.datetime({ offset: true }), z.iso.date()],
    'Give a date or a time, such as 2026-01-31 or 2026-01-31T12:00:00Z',
  )
  .refine((text) => text > '1000' && text < '9999', 'Give a year from 1000 to 9998')
  .optional();

const filtersSchema = z.object({
  actor: textSchema(500).optional(),
  action: textSchema(100).optional(),
  incidentId: textSchema(200).optional(),
  cluster: textSchema(253).optional(),
  namespace: textSchema(253).optional(),
  team: textSchema(100).optional(),
  since: momentSchema.describe('From this time on. A date means its start, in UTC.'),
  until: momentSchema.describe('Before this time'),
});

export const auditQuerySchema = pageQuerySchema.extend(filtersSchema.shape);

export const auditExportSchema = filtersSchema.extend({ format: z.enum(['csv', 'jsonl']).default('csv') });

export const auditListSchema = z.object({
  items: z.array(auditEntrySchema),
  total: z.int(),
  totalIsCapped: z
    .boolean()
    .optional()
    .describe('There are more than `total`: a filtered or scoped list is counted only so far'),
  nextCursor: z.string().nullable(),
});

export type AuditEntryBody = z.infer<typeof auditEntrySchema>;
export type AuditFilters = z.infer<typeof filtersSchema>;
