import { MASK, maskCredentialShapes, namesCredential } from './credentials.ts';
import { maskValuesAfter } from './values.ts';

const LAST_APPLIED =
  /last-applied-configuration(?:\\{0,15}"|\])?: ?(?:\|-?\s{1,80}|Invalid value: )?(?=\\{0,15}["'{])|kapp\.k14s\.io\/original\\{0,15}"?: ?(?=\\{0,15}["'{])/g;
/** `"data":{`, `Data:map[string][]uint8{` and `data:map[`. The kind is often cut off, so a ConfigMap's go too. */
const DATA_MAP = /\b(?:[dD]ata|[sS]tringData|[bB]inaryData)\\{0,15}"?:\s{0,40}(?=\{|map\[)/g;
const REJECTED_VALUE =
  /(?<![\w.[\]/-])([\w.[\]/-]{1,400}): (?:Invalid|Unsupported|Duplicate) value: (?=\\{0,15}"|\[\]|map\[|\{)/g;
const HOLDS_SECRETS = /^(?:data|stringData|patch)(?:$|[.[])|\benv\[\d+\]\.value$/;
/** An environment value in Go's `%#v`, in its diffs and in JSON. */
const ENV_VALUE =
  /(?:\b|(?<=\\[nt]))Value:[ \t\u00A0]{0,40}(?=\\{0,15}["`]|strings\.Join\(|\()|"[vV]alue\\{0,15}": ?(?=\\{0,15}")|valueUnstructured\{Value:/g;
/** The same in Go's `%v`, which has no quotes. */
const UNQUOTED_ENV_VALUE =
  /(?<=[[{][nN]ame:[\w.-]{1,250}[ ,][vV]alue:)(?! ?\\{0,15}"|\[redacted\])(?:(?![ ,]ValueFrom:)[^\]}\n])+/g;
/** The JSON decoder quotes the bytes around what it could not read. */
const DECODER_CONTEXT = /(?<=(?:byte of|bigger context) \.\.\.\|)(?:(?!\|\.\.\.)[^\n])+/g;

const PAIR =
  /(?:(?<![\w.-])|(?<=\\[nt]))(?:(--?[\w.-]{1,100})(?:\\{0,15}", ?(?=\\{0,15}"[^-])| (?=[^\s-]))|([\w.-]{1,100})(?:=|\\{0,15}["']?(?: = |:[ \t]{0,40})(?=\\{0,15}["'])|:[ \t]{0,40}(?!\d{1,3} |(?:expired|denied|invalid|missing|required|empty|[Uu]nauthorized|EOF)\b)(?=[^\s"'{[]{1,200}[ \t\r]{0,5}(?:$|\])|[A-Za-z]{0,40}[\d!@#$%^*])))/gm;
/** In prose these precede a name or a reason: `secret: "db" not found`. */
const NAMES_AN_OBJECT = /^(?:[\w.]*\.)?secrets?$/i;

/** Masks credentials that stand as `name=value`, `name: value` or `--name value`, or that have a known shape. */
export function maskCredentials(text: string): string {
  return maskValuesAfter(maskCredentialShapes(text), PAIR, ([whole, flag, key]) => {
    const name = flag ?? key ?? '';
    return namesCredential(name) && !(NAMES_AN_OBJECT.test(name) && whole.startsWith(`${name}: `));
  });
}

/** Makes a message, log or program error safe to store, log and post. Time is linear in its length. */
export function redactText(text: string): string {
  let masked = text.replaceAll('\0', '');
  for (const opener of [LAST_APPLIED, DATA_MAP, ENV_VALUE]) masked = maskValuesAfter(masked, opener);
  masked = maskValuesAfter(
    masked,
    REJECTED_VALUE,
    ([, path = '']) => HOLDS_SECRETS.test(path) || namesCredential(path.slice(path.lastIndexOf('.') + 1)),
  );
  return maskCredentials(masked.replaceAll(UNQUOTED_ENV_VALUE, MASK).replaceAll(DECODER_CONTEXT, MASK));
}

/** The address without its password or token. An SSH user is no secret and is part of the address, so it stays. */
export function withoutCredentials(url: string): string {
  return url.replace(/^([a-z][a-z\d+.:-]*:\/\/)([^/]*)@/i, (_, scheme: string, userinfo: string) =>
    /ssh/i.test(scheme) ? `${scheme}${userinfo.split(':')[0]}@` : scheme,
  );
}
