import { AsyncLocalStorage } from 'node:async_hooks';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { createFinder, type Finder, SHORTEST } from './finder.ts';
import { isOrdinary, isPlainWord, secretsHeldBy } from './held.ts';
import { maskRanges, type Range } from './mask.ts';
import { spellingsOf } from './spellings.ts';

/** A shorter text is masked only as a whole word, since it may be part of a hash or of another word. */
const FOUND_ANYWHERE = 8;

interface Known {
  values: Set<string>;
  anywhere: Finder;
  asWords: Finder;
  /** Names are shown, so masking one that a Secret repeats, as `host: orders-db` does, would hide nothing. */
  names: Set<string>;
}

const scopes = new AsyncLocalStorage<Known>();
const own = createKnown();

function createKnown(): Known {
  return {
    values: new Set(),
    anywhere: createFinder(),
    asWords: createFinder(),
    names: new Set(['redacted']),
  };
}

/**
 * Runs a job, a request or a command. The secrets that it reads are masked in all that it then writes, and are
 * forgotten with it: one team's Secrets must not show as masks in another team's text.
 */
export function trackingSecrets<Result>(work: () => Result): Result {
  return scopes.run(createKnown(), work);
}

/** Thaw's own credentials, which are masked for as long as the process runs. */
export function learnOwnCredentials(values: Iterable<string>): void {
  for (const value of values) if (!isOrdinary(value)) add(own, value);
}

/** Values that came out of a Secret. */
export function learnValues(values: Iterable<string>): void {
  const known = scopes.getStore();
  if (known) for (const value of values) if (!isOrdinary(value)) add(known, value);
}

/** Call this wherever objects are read or rendered. */
export function learnObjects(objects: Iterable<KubeObject>): void {
  const known = scopes.getStore();
  if (!known) return;
  for (const object of objects) {
    for (const name of [object.metadata.name, object.metadata.namespace]) {
      if (typeof name !== 'string') continue;
      for (const part of [name, ...name.split(/[.-]/).filter(isPlainWord)]) known.names.add(part);
    }
    for (const value of secretsHeldBy(object)) add(known, value);
  }
}

function add(known: Known, text: string): void {
  const value = text.trim();
  if (value.length < SHORTEST || known.values.has(value)) return;
  known.values.add(value);
  for (const spelling of spellingsOf(value)) {
    const isWord = spelling.length < FOUND_ANYWHERE || isPlainWord(spelling);
    (isWord ? known.asWords : known.anywhere).add(spelling, value);
  }
}

/** Masks the known values of one class, in every spelling. */
export function maskKnown(text: string, where: 'anywhere' | 'asWords'): string {
  return [scopes.getStore(), own].reduce((masked, known) => {
    if (!known) return masked;
    const counts = (value: string, range: Range): boolean =>
      !known.names.has(value) && (where === 'anywhere' || isWholeWord(masked, range));
    return maskRanges(masked, known[where].find(masked, counts));
  }, text);
}

function isWholeWord(text: string, [start, end]: Range): boolean {
  const before = text.slice(Math.max(0, start - 2), start);
  // `\n` and a flag such as `-p` end in a letter, and start no word.
  return /(?:^|[^A-Za-z\d]|[\\-][a-z])$/.test(before) && !/[A-Za-z\d]/.test(text.charAt(end));
}

/** Masks these values in every spelling, plain words too: for text that is about the Secret that holds them. */
export function withoutValues(text: string, values: readonly string[]): string {
  const finder = createFinder();
  for (const value of new Set(values.map((one) => one.trim()))) {
    if (value.length >= SHORTEST) for (const spelling of spellingsOf(value)) finder.add(spelling, value);
  }
  return maskRanges(text, finder.find(text));
}
