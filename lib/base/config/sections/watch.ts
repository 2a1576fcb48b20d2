import { z } from 'zod';

export const watchSchema = z.strictObject({ labelSelector: z.string().min(1).optional() }).prefault({});
