import { z } from 'zod';
import { OUTCOME_WORDS } from '#lib/workflows/reports/types.ts';

/** These are stored, and end up in titles and commands. */
function line(maxLength: number): z.ZodString {
  return z
    .string()
    .trim()
    .max(maxLength)
    .refine((text) => !/\p{Cc}/u.test(text) && text.isWellFormed(), 'Use one line of plain text');
}

const sourceSchema = z.strictObject({
  name: line(253).min(1).describe("The pipeline, and its incidents' owner.name"),
  cluster: line(253).nullish().describe("As Thaw's settings name it. By default, Thaw's only cluster."),
  repository: line(2000).nullish(),
  path: line(1000).nullish().describe('Of the manifests, chart or kustomization, from the root'),
  revision: line(255).nullish().describe('The commit, branch or tag that was deployed'),
  branch: line(255).nullish().describe('Where pull requests go, when the revision is a commit'),
  namespace: line(63).nullish().describe('For objects that name none'),
  release: line(253).nullish().describe("Helm's release name"),
  values: z.array(line(1000).min(1)).max(20).nullish().describe("Helm's values files, from the root"),
});

export const reportSchema = z.strictObject({
  text: z.string().describe("The job's log"),
  outcome: z
    .string()
    .toLowerCase()
    .refine((word) => OUTCOME_WORDS.has(word), 'Use success, failure or cancelled')
    .nullish()
    .describe(`In any case, one of: ${[...OUTCOME_WORDS.keys()].join(', ')}`),
  source: sourceSchema,
});

export const receiptSchema = z.object({
  outcome: z.enum(['failure', 'success', 'undecided']).describe('An undecided report changes nothing'),
  incidents: z
    .array(z.object({ id: z.string(), status: z.string(), summary: z.string() }))
    .describe('Those that the report opened, repeated or resolved'),
});

export type ReceiptBody = z.infer<typeof receiptSchema>;
