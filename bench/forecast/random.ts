import { createHash } from 'node:crypto';

/** The same seed gives the same choices on every machine. */
export interface Random {
  chance: (probability: number) => boolean;
  pick: <T>(options: readonly T[]) => T;
}

export function randomFrom(seed: number | string): Random {
  let draws = 0;
  const next = (): number =>
    createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (probability) => next() < probability,
    pick(options) {
      const picked = options[Math.floor(next() * options.length)];
      if (picked === undefined) throw new Error('There is nothing to pick from.');
      return picked;
    },
  };
}
