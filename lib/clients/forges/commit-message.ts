import type { PullRequestSettings } from '#lib/base/config/sections/pull-requests.ts';
import { redactText } from '#lib/base/redact/text.ts';
import { defuse, plainLine } from './markdown.ts';

export interface Requester {
  name: string;
  email: string | null;
}

const NAME_LIMIT = 100;

/** Adds the credit and the sign-off. A forge acts on references in a commit message, so those are defused. */
export function composeCommitMessage(
  message: string,
  requestedBy: Requester | null,
  { author, signOff }: Pick<PullRequestSettings, 'author' | 'signOff'>,
): string {
  const trailers = [
    requestedBy && credit(requestedBy),
    signOff && `Signed-off-by: ${author.name} <${author.email}>`,
  ];
  const paragraphs = [defuse(redactText(message).trim()), trailers.filter(Boolean).join('\n')];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

function credit({ name, email }: Requester): string {
  const person = plainLine(name.replace(/[<>]/g, ''), NAME_LIMIT);
  return email && /^[^\s<>@]+@[^\s<>@]+$/.test(email)
    ? `Co-authored-by: ${person} <${email}>`
    : `Requested-by: ${person}`;
}
