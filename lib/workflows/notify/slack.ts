import type { AlertEvent } from '#lib/base/config/sections/alerts.ts';
import type { Alert } from '#lib/store/audit/alerts.ts';
import type { Format } from './types.ts';

const HEADINGS: Record<AlertEvent, { one: string; many: string }> = {
  'verification-failed': { one: 'Verification failed', many: 'verifications failed' },
  incident: { one: 'New incident', many: 'new incidents' },
  'pull-request': { one: 'Pull request opened', many: 'pull requests opened' },
  resolved: { one: 'Incident resolved', many: 'incidents resolved' },
};

const LINES_PER_EVENT = 5;
const LONGEST_QUOTE = 250;

/** Only `text`, which Slack's imitators understand too. */
export const slack: Format = {
  capacity: 5000,
  body({ alerts }, thawUrl) {
    const sections = Object.entries(HEADINGS).flatMap(([event, { one, many }]) => {
      const these = alerts.filter((alert) => alert.event === event);
      if (these.length === 0) return [];
      const more = these.length - LINES_PER_EVENT;
      return [
        `*${these.length === 1 ? one : `${these.length} ${many}`}*`,
        ...these.slice(0, LINES_PER_EVENT).map((alert) => lineOf(alert, thawUrl)),
        ...(more > 0 ? [link(`${thawUrl}/?status=all`, `and ${more} more`)] : []),
      ];
    });
    return { text: sections.join('\n'), unfurl_links: false };
  },
};

function lineOf({ event, text, pullRequestUrl, incident }: Alert, thawUrl: string): string {
  const { id, owner, cluster, object, fields, cause } = incident;
  return [
    `• ${quote(owner)} on ${quote(cluster)}`,
    object && quote(object),
    quote(event === 'verification-failed' ? text : fields.join(', ') || cause),
    link(`${thawUrl}/incidents/${id}`, 'Incident'),
    pullRequestUrl && /^https?:\/\//i.test(pullRequestUrl) && link(pullRequestUrl, 'Pull request'),
  ]
    .filter(Boolean)
    .join(' · ');
}

/** Inside a code span that it cannot leave, text is neither markup nor a mention. */
function quote(text: string): string {
  const short = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE).toWellFormed()}…` : text;
  return `\`${escape(short.replaceAll('`', "'").replace(/[\s\p{Cc}]+/gu, ' '))}\``;
}

function link(url: string, label: string): string {
  return `<${escape(url.replace(/[|\s]/g, encodeURIComponent))}|${label}>`;
}

function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
