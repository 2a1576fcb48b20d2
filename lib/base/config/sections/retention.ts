import { z } from 'zod';

export const retentionSchema = z.strictObject({ incidentDays: z.int().min(1).default(365) }).prefault({});
