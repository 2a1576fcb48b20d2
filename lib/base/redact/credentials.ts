import { MASK } from './mask.ts';

const CREDENTIAL_WORD =
  /pass(?:word|wd|phrase)|(?:^|_)(?:pass|pwd|pw|auth|dsn|salt)$|secret|token|credential|authorization|cookie|connection_?string|(?:api|access|account|private|license|signing|encryption|master|session|shared|client|auth|app|admin|tls|ssh)_?key/;
const POINTS_ELSEWHERE =
  /(?:^|_)(?:names?|namespace|refs?|env|path|file|dir|seconds|ttl|type|mode|class|policy|enabled|url|endpoint|store)$|secret_?name$|^existing_|^checksum_|pull_secrets?$/;

/** Whether a key such as `DB_PASSWORD` holds a credential. One such as `secretName` only points at it. */
export function namesCredential(name: string): boolean {
  const words = name
    .replaceAll(/(?<=[a-z\d])(?=[A-Z])|[^A-Za-z\d]+/g, '_')
    .replaceAll(/^_|_$/g, '')
    .toLowerCase();
  return CREDENTIAL_WORD.test(words) && !POINTS_ELSEWHERE.test(words);
}

// What the rule set leaves: other services' tokens, any URL's password, and keys and tokens that a message cut short.
// Every open-ended run is entered only at its start, or is consumed once entered, so each scan is linear.
const SHAPES: readonly RegExp[] = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[^-]|-(?!----))*(?:-----END [A-Z ]{0,50}-----)?/g,
  /(?<=:\/\/)(?!git@|\[redacted\])[^\s/"\\]{1,2000}(?=@(?!sha256:))/g,
  /(?<=\b[Bb]earer )(?=[\w.~+/-]{0,40}[\d_.-]\w|\w{20})[\w.~+/=-]{6,}/g,
  /(?<=\b[Aa]uthorization\\{0,7}"?[:=] ?\[?\\{0,7}"?(?:[Bb]asic|[Bb]earer|[Tt]oken) )[\w.~+/=-]+/g,
  /(?:(?<![\w-])|(?<=\\[nt]))eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(?:(?<![\w-])|(?<=\\[nt]))(?:gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt)-|xox[abeprs]-|[sr]k_(?:live|test)_|sk-(?:proj|ant)-|npm_(?=[a-z]{0,30}[A-Z\d])|hvs\.|AIza|ya29\.|AGE-SECRET-KEY-)[\w-]{16,}/g,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(?<=hooks\.slack\.com\/services\/)[\w/]+/g,
  /(?<=[?&](?:sig|[Ss]ignature|X-Amz-Signature|X-Goog-Signature)=)[\w%+/=-]+/g,
];

/** Masks what is a credential by its shape alone: private keys, well-known tokens, a URL's user and password. */
export function maskCredentialShapes(text: string): string {
  return SHAPES.reduce((masked, shape) => masked.replaceAll(shape, MASK), text);
}
