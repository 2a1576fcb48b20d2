import { LRUCache } from 'lru-cache';
import { maskArguments } from './commands.ts';
import { maskCredentialShapes, namesCredential } from './credentials.ts';
import { maskKnown } from './known.ts';
import { MASK, type Redacted } from './mask.ts';
import { maskProgramOutput } from './program-output.ts';
import { maskByRuleSet } from './rule-set.ts';
import { maskValuesAfter } from './values.ts';

const LAST_APPLIED =
  /last-applied-configuration(?:\\{0,15}"|\])?: ?(?:\|-?\s{1,80}|Invalid value: )?(?=\\{0,15}["'{])|kapp\.k14s\.io\/original\\{0,15}"?: ?(?=\\{0,15}["'{])/g;
/** `"data":{`, `Data:map[string][]uint8{` and `data:map[`. The kind is often cut off, so a ConfigMap's go too. */
const DATA_MAP = /\b(?:[dD]ata|[sS]tringData|[bB]inaryData)\\{0,15}"?:\s{0,40}(?=\{|map\[)/g;
const REJECTED_VALUE =
  /(?<![\w.[\]/-])([\w.[\]/-]{1,400}): (?:Invalid|Unsupported|Duplicate) value: (?=\\{0,15}"|\[\]|map\[|\{)/g;
const HOLDS_SECRETS =
  /^(?:data|stringData|patch)(?:$|[.[])|\benv\[\d+\]\.value$|\b(?:args|command)(?:\[\d+\])?$/;
/** An environment value in Go's `%#v`, in its diffs and in JSON. */
const ENV_VALUE =
  /(?:\b|(?<=\\[nt]))Value:[ \t\u00A0]{0,40}(?=\\{0,15}["`]|strings\.Join\(|\()|"[vV]alue\\{0,15}": ?(?=\\{0,15}")|valueUnstructured\{Value:/g;
/** The same in Go's `%v`, which has no quotes. */
const UNQUOTED_ENV_VALUE =
  /(?<=[[{][nN]ame:[\w.-]{1,250}[ ,][vV]alue:)(?! ?\\{0,15}"|\[redacted\])(?:(?![ ,]ValueFrom:)[^\]}\n])+/g;
/** A container's command and arguments, in Go's syntax and in JSON. */
const COMMAND = /(?:\b|(?<=\\[nt]))(?:[aA]rgs|[cC]ommand)\\{0,15}"?:[ \t\u00A0]{0,40}(?=\[(?!redacted\]))/g;
/** An item of a list in a diff, which may start below the line that says what the list is. */
const LISTED_IN_DIFF =
  /((?:^|\\n)[-+ \u00A0](?:[ \t\u00A0]|\\t){1,80})(?:\\{0,15}"(?:(?!\\{0,15}": )[^\n]){0,2000}?",?)(?=$|\\n)/gm;
/** A refusal quotes the whole pod template, of which the fields tell what has changed. */
const REJECTED_TEMPLATE = /\b(?:[tT]emplate|spec): Invalid value: (?=\{|&?\w{1,20}\.\w{1,60}\{)/g;
/** The JSON decoder quotes the bytes around what it could not read. */
const DECODER_CONTEXT = /(?<=(?:byte of|bigger context) \.\.\.\|)(?:(?!\|\.\.\.)[^\n])+/g;

const PAIR =
  /(?:(?<![\w.-])|(?<=\\[nt]))(?:(--?[\w.-]{1,100})(?:\\{0,15}", ?(?=\\{0,15}"[^-])| (?=[^\s-]))|([\w.-]{1,100})(?:=|\\{0,15}["']?(?: = |:[ \t]{0,40})(?=\\{0,15}["'])|:[ \t]{0,40}(?!\d{1,3} |(?:expired|denied|invalid|missing|required|empty|[Uu]nauthorized|EOF)\b)(?=[^\s"'{[]{1,200}[ \t\r]{0,5}(?:$|\])|[A-Za-z]{0,40}[\d!@#$%^*])))/gm;
/** In prose these precede a name or a reason: `secret: "db" not found`. */
const NAMES_AN_OBJECT = /^(?:[\w.]*\.)?secrets?$/i;

/** The same few messages and notes pass the boundary again and again. */
const byPatterns = new LRUCache<string, string>({
  maxSize: 2_000_000,
  sizeCalculation: (value, key) => value.length + key.length + 50,
  memoMethod: (text) => maskPatterns(maskQuotedObjects(text)),
});

/** Makes a message, log or program error safe to store, log and post. Time is linear in its length. */
export function redactText(text: string): Redacted {
  return aroundKnown(text.replaceAll('\0', ''), (rest) => byPatterns.memo(rest));
}

/** For a value or a line of a file, which is no message: masks known values and what is recognised as a credential. */
export function maskCredentials(text: string): Redacted {
  return aroundKnown(text, maskPatterns);
}

/** For text whose parts were masked before they were escaped, which the patterns would misread. */
export function maskKnownValues(text: string): Redacted {
  return aroundKnown(text, (rest) => rest);
}

/** A pattern could cut a known value in two, and a known word such as `password` could be what a pattern looks for. */
function aroundKnown(text: string, mask: (text: string) => string): Redacted {
  return maskKnown(mask(maskKnown(text, 'anywhere')), 'asWords') as Redacted;
}

/** Credentials that stand as `name=value`, `name: value` or an argument, or that have a known shape. */
function maskPatterns(text: string): string {
  const named = maskValuesAfter(maskArguments(maskCredentialShapes(text)), PAIR, ([whole, flag, key]) => {
    const name = flag ?? key ?? '';
    return namesCredential(name) && !(NAMES_AN_OBJECT.test(name) && whole.startsWith(`${name}: `));
  });
  return maskByRuleSet(named);
}

function maskQuotedObjects(text: string): string {
  let masked = maskProgramOutput(text);
  for (const opener of [LAST_APPLIED, REJECTED_TEMPLATE, DATA_MAP, COMMAND, ENV_VALUE])
    masked = maskValuesAfter(masked, opener);
  masked = maskValuesAfter(
    masked,
    REJECTED_VALUE,
    ([, path = '']) => HOLDS_SECRETS.test(path) || namesCredential(path.slice(path.lastIndexOf('.') + 1)),
  );
  return masked
    .replaceAll(UNQUOTED_ENV_VALUE, MASK)
    .replaceAll(DECODER_CONTEXT, MASK)
    .replaceAll(LISTED_IN_DIFF, `$1${MASK}`);
}

/** The address without its password or token. An SSH user is no secret and is part of the address, so it stays. */
export function withoutCredentials(url: string): string {
  return url.replace(/^([a-z][a-z\d+.:-]*:\/\/)([^/]*)@/i, (_, scheme: string, userinfo: string) =>
    /ssh/i.test(scheme) ? `${scheme}${userinfo.split(':')[0]}@` : scheme,
  );
}
