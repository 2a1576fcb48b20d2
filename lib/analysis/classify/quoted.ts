import { RECORD_END } from './clean.ts';

/** Fills the place of quoted user data, so that positions stay the same. */
export const BLANK = '·';

const VALUE_OPENER =
  /(?:Invalid|Unsupported|Duplicate)\s+value:\s+|error when applying patch:\s*|Object: (?=&\{)/g;
const TYPE_NAME = /"(?:string|object|integer|number|boolean|array)":/y;
const VALUE_START = /["{[]|[\w.*&()[\]/-]{1,200}(?: \{\})?\{/y;
const NEXT_OPENER = new RegExp(VALUE_OPENER.source, 'y');
const NEXT_OBJECT = /"\s+(?:is\s+(?:invalid|forbidden)|denied\s+the|with\s+kind)/y;
const END_OF_VALUE = /:\s|\s(?:to|for):/y;
const PLAINEST_REASON = /:\s+field\s+is\s+immutable/y;

/**
 * Blanks the values, patches and live objects that an error quotes. They are the user's text, and may themselves read like
 * an error: a script, or a CRD whose rule says "is immutable".
 */
export function blankQuotedData(text: string): string {
  const parts: string[] = [];
  let copied = 0;
  const opener = new RegExp(VALUE_OPENER);
  while (opener.test(text)) {
    const start = opener.lastIndex;
    // A CEL rule reports the type in place of the value, which tells who refused.
    if (startsAt(TYPE_NAME, text, start) || !startsAt(VALUE_START, text, start)) continue;
    const end = endOfValue(text, start);
    if (end === null) continue;
    parts.push(text.slice(copied, start), BLANK.repeat(end - start));
    copied = opener.lastIndex = end;
  }
  return parts.join('') + text.slice(copied);
}

function startsAt(pattern: RegExp, text: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(text);
}

/** Null for a value that was cut or abridged. Giving up at the next value keeps the whole scan linear. */
function endOfValue(text: string, start: number): number | null {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const char = text.charAt(index);
    if (char === RECORD_END || (char === '"' && startsAt(NEXT_OBJECT, text, index))) return null;
    if (char === '\\') index++;
    else if (char === '"') inString = !inString;
    else if (inString) continue;
    else if ('{[('.includes(char)) depth++;
    else if ('}])'.includes(char)) depth--;
    else if (char === ':' && startsAt(PLAINEST_REASON, text, index)) return index;
    else if (depth <= 0 && startsAt(END_OF_VALUE, text, index)) return index;
    else if ('IUDeO'.includes(char) && startsAt(NEXT_OPENER, text, index)) return null;
  }
  return null;
}
