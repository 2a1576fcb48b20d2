import { z } from 'zod';
import { variableName } from '../variable-name.ts';

const EVENTS = ['incident', 'pull-request', 'verification-failed', 'resolved'] as const;

const shared = {
  name: z.string().min(1).max(100),
  urlEnv: variableName,
  /** Without any, the channel hears of every incident. */
  teams: z.array(z.string().min(1)).default([]),
  events: z.array(z.enum(EVENTS)).default([...EVENTS]),
  groupSeconds: z.number().min(0).max(3600).default(30),
};

const channelSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('slack'), ...shared }),
  z.strictObject({ type: z.literal('webhook'), ...shared, secretEnv: variableName }),
]);

export const alertsSchema = z
  .array(channelSchema)
  .refine((channels) => new Set(channels.map(({ name }) => name)).size === channels.length, {
    message: 'Two alert channels have the same name.',
  })
  .default([]);

export type AlertEvent = (typeof EVENTS)[number];
export type ChannelSettings = z.infer<typeof channelSchema>;
