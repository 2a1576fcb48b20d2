import type { Incident } from '#lib/store/db/generated/client.ts';
import { isBeingFixed, isUnresolved } from '#lib/store/incidents/rows.ts';
import { UNTRIAGED } from '#lib/workflows/incidents/lifecycle.ts';

export type TriageAction =
  | { action: 'assign'; assignee: string | null }
  | { action: 'acknowledge' }
  | { action: 'snooze'; until: Date | null }
  | { action: 'dismiss'; reason: string }
  | { action: 'reopen' }
  | { action: 'comment'; text: string };

export type Triaged = Pick<
  Incident,
  | 'status'
  | 'assignee'
  | 'snoozedUntil'
  | 'dismissedFor'
  | 'followedPlanId'
  | 'attempt'
  | 'wanted'
  | 'openedAt'
  | 'recheckAt'
>;

export type Decision =
  | { refusal: string }
  | { change: Partial<Omit<Triaged, 'wanted'>>; action: string; text: string };

/** What an action does to an incident as it now stands. */
export function decide(incident: Triaged, request: TriageAction, now: Date): Decision {
  const { status } = incident;
  if (request.action === 'comment') return { change: {}, action: 'incident.commented', text: request.text };
  if (request.action === 'reopen') return reopen(incident, now);
  if (request.action === 'assign') return assign(incident, request.assignee);
  if (!isUnresolved(incident)) return { refusal: `It is already ${status}.` };
  switch (request.action) {
    case 'acknowledge':
      return status === 'open'
        ? { change: { status: 'acknowledged' }, action: 'incident.acknowledged', text: 'Acknowledged.' }
        : {
            refusal: status === 'acknowledged' ? 'It is already acknowledged.' : 'It is already being fixed.',
          };
    case 'snooze':
      return snooze(incident, request.until);
    case 'dismiss':
      if (isBeingFixed(incident) && !incident.followedPlanId) {
        return { refusal: 'Its plan is under way. Abandon that first.' };
      }
      return {
        change: { ...UNTRIAGED, status: 'dismissed', dismissedFor: request.reason, recheckAt: null },
        action: 'incident.dismissed',
        text: `Dismissed: ${request.reason}`,
      };
  }
}

function assign(incident: Triaged, assignee: string | null): Decision {
  if (incident.assignee === assignee)
    return { refusal: `It is already assigned to ${assignee ?? 'nobody'}.` };
  const former = incident.assignee ? `, from ${incident.assignee}` : '';
  return {
    change: { assignee },
    action: 'incident.assigned',
    text: `Assigned to ${assignee ?? 'nobody'}${former}.`,
  };
}

function snooze({ snoozedUntil }: Triaged, until: Date | null): Decision {
  const change = { snoozedUntil: until };
  if (until) {
    const time = until.toISOString().slice(0, 16).replace('T', ' ');
    return { change, action: 'incident.snoozed', text: `Snoozed until ${time} UTC.` };
  }
  return snoozedUntil
    ? { change, action: 'incident.woken', text: 'Ended the snooze.' }
    : { refusal: 'It is not snoozed.' };
}

function reopen({ status, attempt, wanted }: Triaged, now: Date): Decision {
  if (status === 'acknowledged') {
    return {
      change: { status: 'open' },
      action: 'incident.unacknowledged',
      text: 'Took back the acknowledgement.',
    };
  }
  if (status !== 'resolved' && status !== 'dismissed')
    return { refusal: `It is ${status}, and needs no reopening.` };
  // Nothing would ever resolve it again: its owner has nothing new to say.
  if (status === 'resolved' || (attempt === null && !wanted)) {
    return { refusal: 'The failure has stopped. The incident reopens by itself if it returns.' };
  }
  return {
    change: { ...UNTRIAGED, status: 'open', openedAt: now },
    action: 'incident.reopened',
    text: 'Reopened.',
  };
}
