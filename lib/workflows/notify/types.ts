import type { Redacted } from '#lib/base/redact/mask.ts';
import type { Alert } from '#lib/store/audit/alerts.ts';

declare global {
  namespace PrismaJson {
    type AlertContent = Redacted<Alert>;
  }
}

/** The alerts of one message. */
export interface Delivery {
  id: string;
  alerts: Redacted<Alert>[];
}

/** What differs between the types of channel. */
export interface Format {
  /** The most alerts in one message. */
  capacity: number;
  body(delivery: Delivery, thawUrl: string): object;
}
