import type { AlertEvent } from '#lib/base/config/sections/alerts.ts';

/** One thing that happened to an incident. */
export interface Alert {
  event: AlertEvent;
  at: string;
  actor: string;
  /** The line of the timeline. */
  text: string;
  pullRequestUrl: string | null;
  teams: string[];
  incident: {
    id: string;
    summary: string;
    cause: string;
    owner: string;
    object: string | null;
    cluster: string;
    fields: string[];
  };
}

declare global {
  namespace PrismaJson {
    type AlertContent = Alert;
  }
}

/** The alerts of one message. */
export interface Delivery {
  id: string;
  alerts: Alert[];
}

/** What differs between the types of channel. */
export interface Format {
  /** The most alerts in one message. */
  capacity: number;
  body(delivery: Delivery, thawUrl: string): object;
}
