import { createHash } from 'node:crypto';

/** A Job's name becomes a label value, and a Service's a DNS label. */
const LONGEST_NAME = 63;

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 6);
}

export function withSuffix(name: string, suffix: string): string {
  return `${name.slice(0, LONGEST_NAME - suffix.length - 1).replace(/[.-]+$/, '')}-${suffix}`;
}

/** `name-suffix`, numbered if that is taken. */
export function freeName(name: string, suffix: string, taken: readonly string[]): string {
  const candidates = Array.from({ length: taken.length + 1 }, (_, index) =>
    withSuffix(name, index === 0 ? suffix : `${suffix}-${index + 1}`),
  );
  return candidates.find((candidate) => !taken.includes(candidate)) ?? name;
}
