/** Stands for every hidden value, whatever its length. */
export const MASK = '[redacted]';

declare const brand: unique symbol;

/** What has passed the masking. Only this folder makes one, and what leaves Thaw is typed as one. */
export type Redacted<Value = string> = Value & { readonly [brand]: true };

export type Range = readonly [start: number, end: number];

/** Ranges come in the order of their starts. Those that overlap or touch become one mask. */
export function maskRanges(text: string, ranges: Iterable<Range>): string {
  let masked = '';
  let copied = 0;
  for (const [start, end] of ranges) {
    if (start > copied || masked === '') masked += text.slice(copied, start) + MASK;
    copied = Math.max(copied, end);
  }
  return masked + text.slice(copied);
}
