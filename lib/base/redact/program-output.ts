import { MASK } from './mask.ts';

/** Kustomize lists all of a generator's literals when one is malformed, and then that one. */
const LITERALS =
  /(literal sources? )(?!\[redacted\])(?:(?!: invalid literal source |, expected key=value)[^\n]|\n(?!\n))+/g;
/** Where Argo CD, Flux or a pipeline's log starts to quote Helm or Kustomize, and the API server a webhook or a policy. */
const QUOTED_OUTPUT =
  /(failed exit status \d{1,3}: |kustomize build failed: |denied (?:the )?request: |execution error at \([^\n)]{1,400}\): |error calling \w{1,40}: )([^\n]+)/g;

const WORD = /\[redacted\]|(?:\\[nt])|[^\s"'`\\()[\]{}<>,;:=]+/g;
const PLAIN =
  /^(?:[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{1,15}){0,4}[A-Z]{0,4}s?|[A-Z]{1,10}|[vV]?\d{1,5}(?:(?:alpha|beta)\d)?|[a-z]\d{1,2}[a-z]{1,2}|b(?:ase)?64[a-z]{0,3}|u?(?:int|float)\d\d)?[!?]?$/;
const FILE = /\.(?:ya?ml|json|tpl|txt|tgz|env|lock|properties)\.?$/;

/** Keeps a program's sentences, key paths, file names and line numbers. Any other word may be one that it was given. */
export function plainWordsOnly(output: string): string {
  return output.replaceAll(WORD, (word) =>
    word === MASK ||
    word.startsWith('\\') ||
    FILE.test(word) ||
    word.split(/[./|$#*_-]/).every((part) => PLAIN.test(part))
      ? word
      : MASK,
  );
}

export function maskProgramOutput(text: string): string {
  return text
    .replaceAll(LITERALS, `$1${MASK}`)
    .replaceAll(QUOTED_OUTPUT, (_, opener: string, output: string) => opener + plainWordsOnly(output));
}
