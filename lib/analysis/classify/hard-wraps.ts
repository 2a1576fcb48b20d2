const NARROWEST = 40;
const WIDEST = 400;
const LONGEST_WORD = 30;
/** Words of the server and the tools. Two other words never happen to spell one of these. */
const KNOWN_WORD =
  /invalid|immutable|forbidden|value|field|request|webhook|admission|denied|cannot|change|update|upgrade|failed|error|reason|patch|deployment|stateful|daemon|service|persistent|volume|claim|configmap|secret|binding|class|storage|resource|spec\.|selector|template|metadata|namespace|kubernetes|labels|expressions|string|replicas|strategy|container|creation|requirement/gi;

/** A terminal cuts a line at its width, even inside a word. Word wrapping needs no undoing, and is left alone. */
export function joinHardWraps(text: string): string {
  const lines = text.split('\n');
  const widths = new Set(
    lines.flatMap((line, index) =>
      line.length >= NARROWEST && cutsAKnownWord(line, lines[index + 1] ?? '') ? line.length : [],
    ),
  );
  const widest = lines.reduce((width, line) => Math.max(width, line.length), 0);
  if (widest >= NARROWEST && widest <= WIDEST && fillsEveryLine(lines, widest)) widths.add(widest);
  if (widths.size === 0) return text;
  return lines.map((line) => (widths.has(line.length) ? line : `${line}\n`)).join('');
}

/** The word must begin where a word can: after a break between words, or at a capital. */
function cutsAKnownWord(line: string, next: string): boolean {
  if (!/^[a-z.]/.test(next)) return false;
  const end = line.slice(-LONGEST_WORD);
  return [...(end + next.slice(0, LONGEST_WORD)).matchAll(KNOWN_WORD)].some(
    ({ index, 0: word }) =>
      index < end.length &&
      index + word.length > end.length &&
      (!/[a-z]/i.test(end.charAt(index - 1)) || /^[A-Z]/.test(word)),
  );
}

/** Repeats of one log line are equally long too, but they begin alike. */
function fillsEveryLine(lines: string[], width: number): boolean {
  const full = lines.filter(Boolean).slice(0, -1);
  return (
    full.length >= 2 &&
    full.every((line) => line.length === width) &&
    new Set(full.map((line) => line.slice(0, 4))).size > full.length / 2
  );
}
