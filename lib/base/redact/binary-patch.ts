import { hash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import type { StructuredPatchHunk } from 'diff';
import { wordsOf } from './changed-words.ts';

const BASE85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const LENGTHS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const LONGEST_COPY = 0xffff;
const LONGEST_INSERT = 0x7f;

/**
 * An edit in Git's binary form, from its `index` line on. A text patch must quote each line that it edits, and
 * the next. This one copies by position, so it holds only the words that are new. `hunks` have no context.
 */
export function binaryPatch(before: string, after: string | null, hunks: StructuredPatchHunk[]): string {
  const data = after === null ? Buffer.alloc(0) : deltaOf(before, after, hunks);
  return [
    `index ${blobId(before)}..${after === null ? '0'.repeat(40) : blobId(after)}`,
    'GIT binary patch',
    `${after === null ? 'literal' : 'delta'} ${data.length}`,
    ...base85Lines(deflateSync(data)),
    '\n',
  ].join('\n');
}

function blobId(text: string): string {
  return hash('sha1', `blob ${Buffer.byteLength(text)}\0${text}`);
}

/** The format is that of a pack's deltas, as gitformat-pack(5) describes it. */
function deltaOf(before: string, after: string, hunks: StructuredPatchHunk[]): Buffer {
  const [oldLines, newLines] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)];
  const parts = [size(Buffer.byteLength(before)), size(Buffer.byteLength(after))];
  let [line, offset] = [0, 0];
  const copyUpTo = (end: number): void => {
    const length = Buffer.byteLength(oldLines.slice(line, end).join(''));
    parts.push(copy(offset, length));
    offset += length;
  };
  for (const { oldStart, oldLines: removed, newStart, newLines: added } of hunks) {
    copyUpTo(oldStart - 1);
    line = oldStart - 1 + removed;
    const offsets = new Map<string, number>();
    for (const piece of piecesOf(oldLines.slice(oldStart - 1, line).join(''))) {
      offsets.set(piece, offset);
      offset += Buffer.byteLength(piece);
    }
    for (const piece of piecesOf(newLines.slice(newStart - 1, newStart - 1 + added).join(''))) {
      const from = offsets.get(piece);
      parts.push(from === undefined ? insert(Buffer.from(piece)) : copy(from, Buffer.byteLength(piece)));
    }
  }
  copyUpTo(oldLines.length);
  return Buffer.from(parts.flat());
}

/** The words of a text, and what is between them. */
function* piecesOf(text: string): Generator<string> {
  let end = 0;
  for (const { 0: word, index } of wordsOf(text)) {
    yield* [text.slice(end, index), word];
    end = index + word.length;
  }
  yield text.slice(end);
}

function size(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...size(value >>> 7)];
}

function copy(offset: number, length: number): number[] {
  const bytes: number[] = [];
  for (let done = 0; done < length; done += LONGEST_COPY) {
    const instruction = Buffer.alloc(7, 0b1011_1111);
    instruction.writeUInt32LE(offset + done, 1);
    instruction.writeUInt16LE(Math.min(LONGEST_COPY, length - done), 5);
    bytes.push(...instruction);
  }
  return bytes;
}

function insert(data: Buffer): number[] {
  return chunksOf(data, LONGEST_INSERT).flatMap((chunk) => [chunk.length, ...chunk]);
}

function base85Lines(data: Buffer): string[] {
  const encode = (group: Buffer): string => {
    const value = Buffer.concat([group], 4).readUInt32BE();
    return [4, 3, 2, 1, 0].map((place) => BASE85.charAt(Math.floor(value / 85 ** place) % 85)).join('');
  };
  return chunksOf(data, LENGTHS.length).map(
    (line) => LENGTHS.charAt(line.length - 1) + chunksOf(line, 4).map(encode).join(''),
  );
}

function chunksOf(data: Buffer, length: number): Buffer[] {
  return Array.from({ length: Math.ceil(data.length / length) }, (_, at) =>
    data.subarray(at * length, (at + 1) * length),
  );
}
