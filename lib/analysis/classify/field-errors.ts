/** One complaint in a refusal: `spec.selector: Invalid value: …: field is immutable`, or plain prose. */
export interface Complaint {
  /** Null for prose. */
  path: string | null;
  /** `Invalid value`, `Forbidden` and so on; null for prose. */
  type: string | null;
  reason: string;
  /** The text ends inside the quoted value, or so soon after it that the reason is lost. */
  isCutOff: boolean;
}

const FIELD_ERROR =
  /(?:(?<![^\s[,*("'`])(?<path>(?:spec\.[\w.]{1,200}, ?){0,9}[A-Za-z<.][^\s:,"=]{0,400}|\[\]):\s)?\b(?<type>Invalid\svalue|Forbidden|Required\svalue|Unsupported\svalue|Duplicate\svalue|Too\s(?:long|many)|Not\sfound|Internal\serror)(?=[:,\]]|\s*$)/g;
const NO_PATH = /^(?:<nil>|\[\]|[Ee]rr(?:or)?|[Rr]eason|Message|invalid|failed|occurred|says|request)$/;
/** A wrapped sentence seldom goes on with a capital word, or with a number, except after punctuation. */
const NEXT_LOG_LINE =
  /(?<![:,{(·]|\b(?:the|an?|of|to|for|in|is|and|or|from|update|change|Invalid))\n(?=(?:[A-Z][a-z]*|[A-Z]+|\w{1,60}Error):?\s(?!is\s|are\s)|[\d@]|\[\w{1,20}\])/;
const DUMP = /^:\s(?:[\w.&*[\]]{0,200}\{|\.\.\.|…)/;
const END_OF_DUMP = /(?:\}|\.\.\.|…):\s(?![^\n]{0,300}\}:\s)/;
const PLAINEST_REASON = /[:.…]\sfield\sis\simmutable/;
const LONGEST_REASON = 4000;

/** Splits a refusal, whose white space is collapsed, at the server's field errors. */
export function findComplaints(body: string): Complaint[] {
  const heads = [...body.matchAll(FIELD_ERROR)];
  const prose = upToNextLogLine(body.slice(0, heads[0]?.index).trimStart());
  const fieldErrors = heads.map(({ index, 0: head, groups }, position) => ({
    path: groups?.path && !NO_PATH.test(groups.path) ? groups.path : null,
    type: groups?.type?.replace('\n', ' ') ?? null,
    ...reasonIn(body.slice(index + head.length, heads[position + 1]?.index)),
  }));
  if (!/\w/.test(prose)) return fieldErrors;
  return [{ path: null, type: null, reason: prose, isCutOff: false }, ...fieldErrors];
}

/** A value that someone abridged could not be blanked, so the reason is sought after its last brace. */
function reasonIn(text: string): Pick<Complaint, 'reason' | 'isCutOff'> {
  const isDump = DUMP.test(text);
  const start = PLAINEST_REASON.exec(text) ?? (isDump ? END_OF_DUMP.exec(text) : null);
  if (isDump && !start) return { reason: '', isCutOff: true };
  const reason = upToNextLogLine(text.slice(start?.index ?? 0));
  return {
    reason,
    isCutOff:
      ': ·: field is immutable'.startsWith(reason.replace(/(?:\.\.\.|…)?\s?$/, '')) && reason.includes('·'),
  };
}

function upToNextLogLine(text: string): string {
  const opening = text.slice(0, LONGEST_REASON);
  return opening.slice(0, NEXT_LOG_LINE.exec(opening)?.index);
}
