import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import { maskRanges, type Range } from './mask.ts';

/** No rule matches less. */
const SHORTEST_CREDENTIAL = 16;

let found: Range[] = [];

// secretlint's own runner is asynchronous, and a log call cannot wait. Its rules are not, and need only this much.
const context: SecretLintRuleContext = {
  sharedOptions: {},
  createTranslator: () => (id, data) => ({ message: '', messageId: String(id), data }) as never,
  report: ({ range }) => found.push(range),
  ignore: () => {},
};

// The one rule that is no scanner would let a `secretlint-disable` comment in the text turn the others off.
const scanners = rules.filter(({ meta }) => meta.type === 'scanner').map((rule) => rule.create(context, {}));

/** Masks what secretlint's recommended rules find: the tokens and keys of well-known services. */
export function maskByRuleSet(text: string): string {
  if (text.length < SHORTEST_CREDENTIAL) return text;
  found = [];
  // After an escaped line end, a token would not seem to start a word.
  const content = text.replaceAll(/\\[nt]/g, '  ');
  const source = { content, ext: '', filePath: '' } as SecretLintSourceCode;
  for (const scanner of scanners) void scanner.file?.(source);
  return maskRanges(
    text,
    found.toSorted(([a], [b]) => a - b),
  );
}
