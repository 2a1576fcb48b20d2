import { createHmac } from 'node:crypto';
import type { Format } from './types.ts';

export const webhook: Format = {
  capacity: 200,
  body: ({ id, alerts }, thawUrl) => ({
    id,
    alerts: alerts.map((alert) => ({
      ...alert,
      incident: { ...alert.incident, url: `${thawUrl}/incidents/${alert.incident.id}` },
    })),
  }),
};

/** The time is signed with the body, so that a receiver can refuse a replay. */
export function signatureHeaders(secret: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', secret).update(`${timestamp}.${body}`).digest('hex');
  return { 'x-thaw-timestamp': timestamp, 'x-thaw-signature': `sha256=${signature}` };
}
