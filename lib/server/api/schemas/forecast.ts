import { z } from 'zod';
import { EFFECTS, HARM_TYPES } from '#lib/forecast/types.ts';
import { objectRefSchema } from './values.ts';

export const severitySchema = z.enum(['data', 'downtime', 'notice']);

export const forecastSchema = z
  .array(
    objectRefSchema.extend({
      effect: z.enum(EFFECTS),
      harms: z.array(z.string()).describe('What follows from it, a sentence each'),
      harmed: z
        .array(
          z.object({
            type: z.enum(HARM_TYPES),
            object: objectRefSchema,
            severity: severitySchema,
          }),
        )
        .describe('For each of `harms`, its kind and the object that suffers it'),
    }),
  )
  .describe('Each object that the sync touches, harm first')
  .meta({ id: 'Forecast' });

export type Severity = z.infer<typeof severitySchema>;
export type ForecastBody = z.infer<typeof forecastSchema>;
