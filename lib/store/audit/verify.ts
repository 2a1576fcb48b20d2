import type { Transaction } from '#lib/store/db/client.ts';
import { hashOf, type Link, readHead } from './chain.ts';
import { readEntries } from './read.ts';

const FAULTS_KEPT = 100;

export interface Verification {
  entries: number;
  /** The newest entry. Its hash vouches for all before it. */
  head: Link;
  /** The first hundred. */
  faults: string[];
  faultCount: number;
}

/** `expected` is a hash from an earlier run, kept where the database's owner cannot write. */
export async function verifyChain(db: Transaction, expected?: string): Promise<Verification> {
  // Read first: entries may be appended meanwhile, but none up to it may go.
  const recorded = await readHead(db);
  const result: Verification = { entries: 0, head: { sequence: 0, hash: '' }, faults: [], faultCount: 0 };
  const fault = (text: string): void => {
    if (result.faultCount++ < FAULTS_KEPT) result.faults.push(text);
  };
  let hasExpected = expected === undefined;

  for await (const batch of readEntries(db, {})) {
    for (const entry of batch) {
      const { sequence, hash } = entry;
      if (sequence > result.head.sequence + 1) fault(`${missing(result.head.sequence + 1, sequence - 1)}.`);
      else if (
        hash !== hashOf(entry, result.head.hash) ||
        (sequence === recorded?.sequence && hash !== recorded.hash)
      ) {
        fault(`Entry ${sequence}, or the hash of the one before it, was changed.`);
      }
      hasExpected ||= hash === expected;
      result.entries += 1;
      result.head = { sequence, hash };
    }
  }

  if (!recorded) fault('The record of the newest entry is missing.');
  else if (recorded.sequence > result.head.sequence)
    fault(`${missing(result.head.sequence + 1, recorded.sequence)} from the end.`);
  if (!hasExpected) fault('No entry has the expected hash: the log was cut short or written anew.');
  return result;
}

function missing(first: number, last: number): string {
  return first === last ? `Entry ${first} is missing` : `Entries ${first} to ${last} are missing`;
}
