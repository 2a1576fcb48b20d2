import { MASK } from './mask.ts';

const QUOTE = /(\\{0,15})(["'`])/y;
const BRACKET =
  /(?:strings\.Join\(|(?:map\[string\](?:string|\[\]uint8|\[\]byte|interface \{\})|\[\]uint8|\[\]byte|\[\]string|map|&?\w{1,20}\.\w{1,60}(?=\{))?[{[(])/y;
const BARE = /[^\s,;&"'\\)\]}]*/y;

/**
 * Masks the value after each match of `opener` (a global pattern) that `applies` accepts. A value is a quoted
 * string at any depth of escaping, a bracketed group or a bare word. One pass: masked text is never read again.
 */
export function maskValuesAfter(
  text: string,
  opener: RegExp,
  applies: (match: RegExpExecArray) => boolean = () => true,
): string {
  const parts: string[] = [];
  let copied = 0;
  opener.lastIndex = 0;
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    if (!applies(match)) continue;
    const [start, end] = valueAt(text, opener.lastIndex);
    if (end === start) continue;
    parts.push(text.slice(copied, start), MASK);
    copied = opener.lastIndex = end;
  }
  return parts.join('') + text.slice(copied);
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

function valueAt(text: string, index: number): [start: number, end: number] {
  const [opening, escapes = '', quote] = matchAt(QUOTE, text, index) ?? [];
  if (opening && quote) {
    const start = index + opening.length;
    return [start, endOfString(text, start, quote, escapes.length)];
  }
  const bracket = matchAt(BRACKET, text, index)?.[0];
  if (bracket) return [index, endOfGroup(text, index + bracket.length)];
  return [index, index + (matchAt(BARE, text, index)?.[0].length ?? 0)];
}

/** Each round of escaping doubles the backslashes and adds one, which tells a closing quote from a quoted one. */
function endOfString(text: string, start: number, quote: string, escapes: number): number {
  let backslashes = 0;
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (char === '\n') return index;
    if (char === quote && backslashes % (2 * escapes + 2) === escapes) return index - escapes;
    backslashes = char === '\\' ? backslashes + 1 : 0;
  }
  return text.length;
}

/** A group that was cut off ends with the text. */
function endOfGroup(text: string, start: number): number {
  let depth = 1;
  for (let index = start; index < text.length; index++) {
    const char = text.charAt(index);
    const [opening, escapes = ''] =
      (char === '"' || char === '\\' ? matchAt(QUOTE, text, index) : null) ?? [];
    if (opening?.endsWith('"')) {
      index = endOfString(text, index + opening.length, '"', escapes.length) + escapes.length;
    } else if ('{[('.includes(char)) depth++;
    else if ('}])'.includes(char) && --depth === 0) return index + 1;
  }
  return text.length;
}
