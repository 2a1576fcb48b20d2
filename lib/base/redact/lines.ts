import { namesCredential } from './credentials.ts';
import { MASK } from './mask.ts';
import { maskCredentials } from './text.ts';

/** A line of YAML or indented JSON. Helm templates do not parse, so files are read by their indentation. */
interface Line {
  text: string;
  /** The column of the key or value, past any list dashes. */
  column: number;
  startsItem: boolean;
  key: string | null;
  /** Where the value starts. */
  valueAt: number;
}

const LINE = /^(\uFEFF?[ \t-]*)(?:["']?([\w./-]+)["']?[ \t]*:(?:[ \t]+|(?=\r?$)|(?<=":)))?/;
const SECRET_KIND = /\bkind["']?[ \t]*:[ \t]*["']?\w*Secret\b|^secretGenerator:/m;
const SECRET_BLOCKS = new Set<unknown>(['data', 'stringData', 'literals', 'value']);
const INLINE_SECRET_BLOCK = /(?<=[{,][ \t]{0,9}["']?(?:data|stringData|literals)["']?:)[^\r]+/;
const INLINE_NAME = /\bname["']?: ?["']?([\w.-]+)/g;
const INLINE_VALUE = /(?<=\bvalue["']?: ?)(?:"(?:[^"\\]|\\.)*"?|'[^']*'?|[^\s"',}][^,}\r]*)/g;
const HOLDS_NO_VALUE = /^(?:[|>][+\d-]{0,2}|[{}[\]]{0,2},?|true|false|null|""|\{\{[^{}"]*\}\}|\$\{\w+\})$/;

/** The file's lines, one for one, with Secret data and credentials masked. */
export function redactLines(path: string, text: string): string[] {
  const lines = text.split('\n');
  // Any of an env file's values may feed a Secret generator.
  if (/(?:^|[./])env(?:\.\w+)?$/.test(path) && !/\.(?:ya?ml|json)$/.test(path)) {
    return lines.map((line) => line.replace(/=[^\r]+/, `=${MASK}`));
  }
  const documents: string[][] = [[]];
  for (const line of lines) {
    if (line.startsWith('---') && !line.startsWith('----')) documents.push([]);
    documents.at(-1)?.push(line);
  }
  return documents.flatMap(redactDocument);
}

function readLine(text: string): Line {
  const [head = '', indent = '', key = null] = LINE.exec(text) ?? [];
  const column = indent.replace('\uFEFF', '').length;
  return { text, column, startsItem: indent.includes('- '), key, valueAt: head.length };
}

function valueOf({ text, valueAt }: Line): string {
  return text.slice(valueAt).trim();
}

function redactDocument(texts: string[]): string[] {
  const isSecret = SECRET_KIND.test(texts.join('\n'));
  const lines = texts.map(readLine);
  const credentialValues = credentialEnvValues(lines);
  let block: { column: number; keysAt: number | null } | null = null;
  let inPrivateKey = false;

  return lines.map((line) => {
    if (inPrivateKey || /-----BEGIN [A-Z ]{0,30}PRIVATE KEY/.test(line.text)) {
      inPrivateKey = !line.text.includes('-----END ');
      return maskValue(line.key && line.text.includes('-----BEGIN ') ? line : withoutKey(line));
    }
    if (/^\s*(?:$|\{\{[^{}"]*\}\}\s*$)/.test(line.text)) return line.text;
    if (block && (line.column > block.column || /^\s*#/.test(line.text))) {
      block.keysAt ??= line.column;
      return maskValue(line.column === block.keysAt ? line : withoutKey(line));
    }
    block = null;
    if (isSecret && SECRET_BLOCKS.has(line.key) && line.key !== 'value') {
      block = { column: line.column, keysAt: null };
    } else if (credentialValues.has(line) || holdsCredential(line, isSecret)) {
      block = { column: line.column, keysAt: -1 };
    }
    return block ? maskValue(line) : maskInline(line.text, isSecret);
  });
}

function holdsCredential(line: Line, isSecret: boolean): boolean {
  const value = valueOf(line);
  if (line.key === null || value === '') return false;
  if (line.key.endsWith('/last-applied-configuration') || (isSecret && line.key === 'value')) return true;
  return namesCredential(line.key) && !/^[{[]/.test(value);
}

/** The `value` lines whose sibling `name`, before or after them, names a credential. */
function credentialEnvValues(lines: readonly Line[]): Set<Line> {
  const values = new Set<Line>();
  const items = new Map<number, { name?: string; value?: Line }>();
  for (const line of lines) {
    if (/^\s*\}/.test(line.text)) items.clear();
    if (line.startsItem) items.delete(line.column);
    if (line.key !== 'name' && line.key !== 'value') continue;
    const item = {
      ...items.get(line.column),
      ...(line.key === 'name' ? { name: valueOf(line) } : { value: line }),
    };
    items.set(line.column, item);
    if (item.value && namesCredential(item.name?.split(' #')[0] ?? '')) values.add(item.value);
  }
  return values;
}

function withoutKey(line: Line): Line {
  return { ...line, valueAt: line.text.length - line.text.trimStart().length };
}

function maskValue(line: Line): string {
  if (HOLDS_NO_VALUE.test(valueOf(line))) return line.text;
  return `${line.text.slice(0, line.valueAt)}${MASK}${line.text.endsWith('\r') ? '\r' : ''}`;
}

/** Flow style: `{ name: DB_PASSWORD, value: x }`. */
function maskInline(text: string, isSecret: boolean): string {
  const named = [...text.matchAll(INLINE_NAME)].some(([, name = '']) => namesCredential(name));
  const masked = named ? text.replaceAll(INLINE_VALUE, MASK) : text;
  return maskCredentials(isSecret ? masked.replace(INLINE_SECRET_BLOCK, ` ${MASK}`) : masked);
}
