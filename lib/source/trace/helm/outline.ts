import { keysOf, type Path } from '#lib/base/kube/path.ts';
import { linesOf } from '../pieces.ts';

/** A line of a template that spells a key, placed by its indentation alone. */
export interface KeyLine {
  /** From 0. */
  index: number;
  column: number;
  /** The keys that lead to it. In a named template they start there, not at the object's root. */
  keys: string[];
  /** The `kind` of its document, where that is spelt out. */
  kind: string | undefined;
  /** The line, the conditions around it, and the actions right below it. */
  context: string;
}

const KEY = /^(\uFEFF?\s*(?:- +)*)(?:"([^"]+)"|'([^']+)'|([^\s#{"'][^\s:]*)):(?:\s|$)/;
const ACTION = /\{\{-?\s*(if|with|range|define|block|else|end)\b.*?\}\}/g;

export function outlineOf(template: string): KeyLine[] {
  const lines = linesOf(template);
  const outline: KeyLine[] = [];
  const conditions: string[] = [];
  let parents: { column: number; key: string }[] = [];
  let document: KeyLine[] = [];
  let kind: string | undefined;
  for (const [index, line] of lines.entries()) {
    if (/^---|\{\{-?\s*define\b/.test(line)) [parents, document, kind] = [[], [], undefined];
    const [, margin = '', ...spellings] = KEY.exec(line) ?? [];
    const key = spellings.find(Boolean);
    if (key !== undefined) {
      const column = margin.replace('\uFEFF', '').length;
      parents = [...parents.filter((parent) => parent.column < column), { column, key }];
      const below = lines.slice(index + 1, index + 12);
      const actions = below.slice(0, below.findIndex((next) => !/^\s*\{\{/.test(next)) >>> 0);
      const entry = {
        index,
        column,
        keys: parents.map((parent) => parent.key),
        kind,
        context: [line, ...conditions, ...actions].join('\n'),
      };
      outline.push(entry);
      document.push(entry);
      if (column === 0 && key === 'kind') {
        kind = /^kind: *["']?(\w+)/.exec(line)?.[1];
        for (const earlier of document) earlier.kind = kind;
      }
    }
    for (const [action, word] of line.matchAll(ACTION)) {
      if (word === 'end') conditions.pop();
      else conditions.push(word === 'else' ? `${conditions.pop()} ${action}` : action);
    }
  }
  return outline;
}

/** The lines that spell the path or one of its parents, deepest first. */
export function linesToward(outline: KeyLine[], kind: string, path: Path): KeyLine[] {
  const keys = keysOf(path);
  return outline
    .filter((line) => (line.kind ?? kind) === kind && line.keys.every((key, depth) => keys[depth] === key))
    .toSorted((a, b) => b.keys.length - a.keys.length);
}

/** The lines of named templates that may be included as the end of the path. */
export function linesEnding(outline: KeyLine[], path: Path): KeyLine[] {
  const keys = keysOf(path);
  return outline.filter((line) => line.keys.every((key, depth) => keys.at(depth - line.keys.length) === key));
}
