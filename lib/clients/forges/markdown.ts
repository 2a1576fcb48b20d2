import type { Redacted } from '#lib/base/redact/mask.ts';
import { maskKnownValues, redactText } from '#lib/base/redact/text.ts';

/** Shows as nothing, and keeps a forge from reading what is around it as one token. */
const BREAK = '\u200B';

const MENTION_OR_REFERENCE = /@(?=[\w"])|[#!$&^](?=\d)|[~%](?=[\w"])|\bGH(?=-\d)/gi;
const CLOSING_KEYWORD =
  /\b(?:clos|fi|resolv|implement|reope)(?=[a-z]{0,4}:? (?:issues? )?\S{0,200}[#!/-]\d)/gi;
const LINK_OR_EMOJI = /:(?=\/\/|[\w+-]{1,50}:)|\[(?=\[)|\bwww(?=\.)/gi;
const STARTS_BLOCK_OR_COMMAND = /^(?:[-+=/:]|\d+[.)](?: |$))/;
const CONTROL = /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;
const FENCE = /^( {0,3})(`{3,})([^`]*)$/;
const CUT_NOTICE = '\n\n_The rest is too long to show here._';

/** For where no Markdown is read but references are: a title, a commit message. */
export function defuse(value: string): string {
  return value.replace(CLOSING_KEYWORD, `$&${BREAK}`).replace(MENTION_OR_REFERENCE, `$&${BREAK}`);
}

/** One line of at most `limit` characters, for a title or a status. */
export function plainLine(value: string, limit: number): Redacted {
  const line = defuse(shownLine(value).trim());
  return maskKnownValues(line.length <= limit ? line : `${cut(line, limit - 1)}…`);
}

/** Words that show as they are, on one line: no markup, link, mention, reference or quick action. */
export function text(value: string): string {
  const escaped = defuse(shownLine(value).trim())
    .replace(LINK_OR_EMOJI, `$&${BREAK}`)
    .replace(/[\\`*_[\]<>#~&$!{}]/g, '\\$&')
    // A table would take a backslash before this for its own.
    .replaceAll('|', '&vert;');
  return STARTS_BLOCK_OR_COMMAND.test(escaped) ? BREAK + escaped : escaped;
}

/** Inline code. Unlike `text`, it can be copied out unchanged. */
export function code(value: string): string {
  const content = shownLine(value) || ' ';
  const ticks = ticksAround(content, 1);
  const padding = content.trim() && /^[` ]|[` ]$/.test(content) ? ' ' : '';
  return ticks + padding + content + padding + ticks;
}

/** A fenced block. Put a blank line before and after it. */
export function fenced(value: string, language = ''): string {
  const lines = redacted(value)
    .toWellFormed()
    .replace(/\r?\n$/, '')
    .split(/\r\n?|\n/)
    .map((line) => line.replace(CONTROL, (character) => (character === '\t' ? character : '\uFFFD')));
  const ticks = ticksAround(value, 3);
  // GitLab runs a line that starts with a slash. Markdown takes a fence's indent off its lines again.
  const indent = lines.some((line) => line.startsWith('/')) ? ' ' : '';
  return [ticks + language.replace(/\W/g, ''), ...lines, ticks].map((line) => indent + line).join('\n');
}

/** Cells are Markdown: make them with `text`, `code` and `link`. */
export function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => oneLine(cell).replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

/** `label` is plain text, and stands alone unless `url` is http(s). */
export function link(label: string, url: string): string {
  const target = URL.parse(url);
  if (!target || !/^https?:$/.test(target.protocol)) return text(label);
  target.username = '';
  target.password = '';
  const href = target.href.replace(/[()\\|`]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
  return `[${text(label)}](${href})`;
}

/** Cuts a body to `limit` characters, closes the fence that it cut, and says that it did. */
export function fitBody(body: string, limit: number): string {
  if (body.length <= limit) return body;
  let kept = '';
  let closing = '';
  for (const line of body.slice(0, limit).split('\n')) {
    const closingAfter = closingFenceAfter(line, closing);
    const room = limit - kept.length - CUT_NOTICE.length;
    if (line.length + 1 + closingAfter.length > room) {
      // Outside a fence only whole lines are kept: half of a code span would be live text.
      const partRoom = room - closing.length - 1;
      if (closing && closingAfter && partRoom > 0) kept += `${cut(line, partRoom)}\n`;
      break;
    }
    kept += `${line}\n`;
    closing = closingAfter;
  }
  return (kept + closing).trimEnd() + CUT_NOTICE;
}

/** The line that would close the fence that is open after `line`; empty if none is. */
function closingFenceAfter(line: string, closing: string): string {
  const [, indent = '', ticks, info = ''] = FENCE.exec(line) ?? [];
  if (!ticks) return closing;
  if (!closing) return indent + ticks;
  return ticks.length >= closing.trim().length && !info.trim() ? '' : closing;
}

/** Text is masked here, before it is escaped, since a value is no longer found afterwards. */
function redacted(value: string): string {
  return value.split('\0').map(redactText).join('\0');
}

function shownLine(value: string): string {
  return oneLine(redacted(value));
}

function oneLine(value: string): string {
  return value.toWellFormed().replace(CONTROL, ' ');
}

function cut(value: string, length: number): string {
  return value.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
}

function ticksAround(content: string, atLeast: number): string {
  return '`'.repeat(content.matchAll(/`+/g).reduce((most, [run]) => Math.max(most, run.length + 1), atLeast));
}
