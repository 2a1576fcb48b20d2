import type { Range } from './mask.ts';

/** Anything shorter is found in too many other words, and would make a message unreadable. */
export const SHORTEST = 4;

/** Finds many texts in one pass, and takes more of them at any time. */
export interface Finder {
  /** `value` is what the text is a spelling of. */
  add(text: string, value: string): void;
  find(text: string, counts?: (value: string, range: Range) => boolean): Range[];
}

export function createFinder(): Finder {
  const values = new Map<string, string>();
  const lengthsByStart = new Map<number, Set<number>>();
  return {
    add(text, value) {
      if (text.length < SHORTEST) return;
      values.set(text, value);
      const start = startOf(text, 0);
      lengthsByStart.set(start, (lengthsByStart.get(start) ?? new Set<number>()).add(text.length));
    },
    find(text, counts = () => true) {
      const ranges: Range[] = [];
      for (let at = 0; values.size > 0 && at + SHORTEST <= text.length; at++) {
        const lengths = lengthsByStart.get(startOf(text, at));
        if (!lengths) continue;
        for (const length of lengths) {
          const value = at + length <= text.length ? values.get(text.slice(at, at + length)) : undefined;
          if (value !== undefined && counts(value, [at, at + length])) ranges.push([at, at + length]);
        }
      }
      return ranges;
    },
  };
}

/** The first characters as one small integer, so that a position costs no new string. */
function startOf(text: string, at: number): number {
  let key = 0;
  for (let index = at; index < at + SHORTEST; index++) key = (key << 7) | (text.charCodeAt(index) & 0x7f);
  return key;
}
