import type { Document } from 'yaml';
import { messageOf, Problem } from '#lib/base/errors/problem.ts';
import type { Json } from '#lib/base/kube/json.ts';
import { parseSyntax, type Syntax } from './parse.ts';
import { valueOf } from './value.ts';

/** `index` counts the empty documents too. `line` is where the value starts, or where the error is. */
type ParsedDocument = { index: number; line: number } & (
  | { value: Json; error?: undefined }
  | { value?: undefined; error: string }
);

/** The non-empty YAML or JSON documents of a text, as Kubernetes reads them. */
export function parseDocuments(text: string): ParsedDocument[] {
  return readDocuments(parseSyntax(text));
}

export function readDocuments(syntax: Syntax): ParsedDocument[] {
  return syntax.documents
    .map((document, index) => readDocument(syntax, document, index))
    .filter(({ value }) => value !== null);
}

/** The value of a one-document text, null when it is empty. `name` says in an error what the text is. */
export function parseValue(text: string, name: string): Json {
  const [first] = parseDocuments(text);
  if (first?.error === undefined) return first?.value ?? null;
  throw new Problem('invalid', `${name} is not valid YAML at line ${first.line}: ${first.error}.`);
}

function readDocument(syntax: Syntax, document: Document.Parsed, index: number): ParsedDocument {
  const [error] = document.errors;
  if (error) return { index, line: syntax.lineAt(error.pos[0]), error: error.message };
  const line = syntax.lineAt((document.contents ?? document).range[0]);
  try {
    return { index, line, value: valueOf(document) };
  } catch (failure) {
    return { index, line, error: messageOf(failure) };
  }
}
