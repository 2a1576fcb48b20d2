import { MASK } from './mask.ts';

/** Between two arguments: in a shell, in a JSON or Go list at any depth of escaping, or in a YAML list. */
const GAP = String.raw`(?:[ =]{1,9}\\{0,15}["']?|\\{0,15}["']?(?:, ?|\r?\n[ \t]{0,80}- )\\{0,15}["']?)`;
const VALUE = String.raw`(?!\[redacted\])[^\s"'\\]+`;
const START = String.raw`(?<![^\s"'[,])`;

/** Each keeps its first group, and masks the rest. */
const ARGUMENTS: readonly RegExp[] = [
  // Argo CD prints Helm's whole command, without quotes, so a value lasts until the next flag.
  /(--(?:set(?:-string|-json|-literal)?|from-literal)[ =]["']?[^\s=]{1,400}=)(?:(?! --?[a-z]|\\n)[^\n`])+/g,
  new RegExp(`(${START}(?:-[uU]|--user|--proxy-user)${GAP}?[\\w.@-]{0,100}:)${VALUE}`, 'g'),
  // Not `-print` or `-port=80`.
  new RegExp(`(${START}-p)(?![a-z-]{1,30}(?:[\\s="'\\\\,\\]]|$))(?![,\\]=])${VALUE}`, 'g'),
  new RegExp(`(${START}-p)(?<=\\b(?:mysql|mariadb)[^]{1,400})(?![,\\]=])${VALUE}`, 'g'),
  new RegExp(`(${START}-[pP](?<=\\b(?:sshpass|login|mongo|sqlcmd)[^]{1,400})${GAP})${VALUE}`, 'g'),
  new RegExp(`(${START}-a(?<=\\b(?:redis|valkey)-cli[^]{1,400})${GAP})${VALUE}`, 'g'),
];

/** Masks the arguments by which well-known programs take a password or any value at all. */
export function maskArguments(text: string): string {
  return ARGUMENTS.reduce((masked, pattern) => masked.replaceAll(pattern, `$1${MASK}`), text);
}
