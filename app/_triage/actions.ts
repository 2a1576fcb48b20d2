import {
  AlarmClock,
  CircleSlash,
  Eye,
  type LucideIcon,
  MessageSquare,
  RotateCcw,
  UserRound,
} from 'lucide-react';
import type { IncidentBody } from '#lib/server/api/schemas/incident.ts';
import { isUnresolved } from '#lib/store/incidents/rows.ts';

export interface Prompt {
  label: string;
  help: string;
  control: 'name' | 'hours' | 'text';
  bodyOf: (typed: string) => object;
}

export interface Action {
  action: string;
  title: string;
  key: string;
  icon: LucideIcon;
  fits: (incident: IncidentBody) => boolean;
  /** Without one, it is taken at once. */
  prompt?: Prompt;
}

const HOUR_MS = 3_600_000;

export const ACTIONS: Action[] = [
  {
    action: 'acknowledge',
    title: 'Acknowledge',
    key: 'e',
    icon: Eye,
    fits: ({ status }) => status === 'open',
  },
  {
    action: 'assign',
    title: 'Assign',
    key: 'a',
    icon: UserRound,
    fits: isUnresolved,
    prompt: {
      label: 'Assignee',
      help: 'The name that they sign in with. Empty it to assign nobody.',
      control: 'name',
      bodyOf: (name) => ({ assignee: name.trim() || null }),
    },
  },
  {
    action: 'snooze',
    title: 'Snooze',
    key: 's',
    icon: AlarmClock,
    fits: isUnresolved,
    prompt: {
      label: 'For how long',
      help: 'It leaves the inbox until then. Thaw keeps watching it.',
      control: 'hours',
      bodyOf: (hours) => ({ until: hours === '0' ? null : new Date(Date.now() + Number(hours) * HOUR_MS) }),
    },
  },
  {
    action: 'dismiss',
    title: 'Dismiss',
    key: 'd',
    icon: CircleSlash,
    fits: ({ status, follows }) =>
      status === 'open' || status === 'acknowledged' || (status !== 'resolved' && follows !== null),
    prompt: {
      label: 'Reason',
      help: 'The sync keeps failing. The reason goes into the audit history.',
      control: 'text',
      bodyOf: (reason) => ({ reason }),
    },
  },
  {
    action: 'reopen',
    title: 'Reopen',
    key: 'r',
    icon: RotateCcw,
    fits: ({ status }) => status === 'dismissed' || status === 'acknowledged',
  },
  {
    action: 'comment',
    title: 'Comment',
    key: 'c',
    icon: MessageSquare,
    fits: () => true,
    prompt: {
      label: 'Comment',
      help: 'It goes into the timeline and the audit history, for good.',
      control: 'text',
      bodyOf: (text) => ({ text }),
    },
  },
];
