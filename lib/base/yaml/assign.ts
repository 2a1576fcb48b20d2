import { isCollection } from 'yaml';
import { Problem } from '#lib/base/errors/problem.ts';
import type { Assignment } from '#lib/base/kube/field.ts';
import type { Json } from '#lib/base/kube/json.ts';
import { getAt, setAt, type Path } from '#lib/base/kube/path.ts';
import { readDocuments } from './documents.ts';
import { holdsYaml } from './embedded.ts';
import { parseSyntax } from './parse.ts';
import { rewriteDocument } from './rewrite.ts';

interface AssignOptions {
  /** The index of the document, the first non-empty one by default. */
  document?: number;
  /** Whether the map or list at `path` goes too when a removal empties it. */
  prune?: (path: Path) => boolean;
}

/** Applies assignments to a text byte-exactly. A path may lead on into YAML that is held in a string. */
export function assignYaml(
  text: string,
  assignments: readonly Assignment[],
  options: AssignOptions = {},
): string {
  const syntax = parseSyntax(text);
  const parsed = readDocuments(syntax).find(({ index }) => index === (options.document ?? index));
  if (parsed?.error !== undefined) {
    throw new Problem(
      'invalid',
      `The YAML is not valid at line ${parsed.line}: ${parsed.error}. Mend it first.`,
    );
  }
  const index = parsed?.index ?? options.document ?? 0;
  const isFlow = (path: Path): boolean => {
    const node = syntax.documents[index]?.getIn(path, true);
    return isCollection(node) && node.flow === true;
  };
  // `{}` under a block key was written on purpose, as a placeholder.
  const prune = (path: Path): boolean =>
    (options.prune?.(path) ?? false) && !(isFlow(path) && (path.length === 0 || !isFlow(path.slice(0, -1))));
  const wanted = assignments.reduce<Json>(
    (value, assignment) => assignValue(value, assignment, prune),
    parsed?.value ?? null,
  );
  return rewriteDocument(text, index, wanted);
}

/** As `assignYaml`, for a value that is already parsed. */
export function assignValue(
  root: Json,
  { path, value }: Assignment,
  prune: (path: Path) => boolean = () => false,
): Json {
  const depth = path.findIndex(
    (_segment, index) => index > 0 && holdsYaml(getAt(root, path.slice(0, index))),
  );
  const outer = path.slice(0, depth);
  const embedded = depth === -1 ? undefined : getAt(root, outer);
  if (typeof embedded === 'string') {
    const inner = [{ path: path.slice(depth), value }];
    return setAt<Json>(
      root,
      outer,
      assignYaml(embedded, inner, { prune: (rest) => prune([...outer, ...rest]) }),
    );
  }
  const changed = setAt(root, path, value);
  if (value !== undefined || changed === root || path.length === 0) return changed;
  const parent = path.slice(0, -1);
  if (Object.keys(getAt(changed, parent) ?? {}).length > 0 || !prune(parent)) return changed;
  return assignValue(changed, { path: parent }, prune) ?? null;
}
