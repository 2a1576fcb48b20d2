import { MASK } from './mask.ts';

const WORD = /\[redacted\]|[^\s,;&|="'{}[\]]+/g;
const RUN_OF_MASKS = /\[redacted\](?:[ ;&|=]{1,9}\[redacted\])+/g;

export function wordsOf(text: string): RegExpExecArray[] {
  return text.matchAll(WORD).toArray();
}

export function wordSet(text: string): Set<string> {
  return new Set(text.match(WORD));
}

/** Masks each word that `shows` refuses. Neighbouring masks become one, so that a value's spaces do not show. */
export function onlyWords(text: string, shows: (word: string, index: number) => boolean): string {
  return text
    .replaceAll(WORD, (word, index: number) => (shows(word, index) ? word : MASK))
    .replaceAll(RUN_OF_MASKS, MASK);
}
