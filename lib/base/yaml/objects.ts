import { isNode } from 'yaml';
import { isJsonObject, type Json } from '#lib/base/kube/json.ts';
import { kubeObjectSchema, type KubeObject } from '#lib/base/kube/object.ts';
import { formatPath, type Path } from '#lib/base/kube/path.ts';
import { readDocuments } from './documents.ts';
import { parseSyntax } from './parse.ts';

export interface ParsedObject {
  object: KubeObject;
  line: number;
  /** The index of its document. */
  document: number;
  /** Where it is in that document: empty unless it is an item of a list. */
  path: Path;
}

interface ParsedObjects {
  objects: ParsedObject[];
  /** `value` is there when the YAML is sound but is no Kubernetes object. */
  errors: { line: number; message: string; value?: Json }[];
}

/** The Kubernetes objects of a text, with List kinds and top-level arrays flattened. */
export function parseObjects(text: string): ParsedObjects {
  const syntax = parseSyntax(text);
  const result: ParsedObjects = { objects: [], errors: [] };
  for (const { index, line: documentLine, value: root, error } of readDocuments(syntax)) {
    if (error !== undefined) result.errors.push({ line: documentLine, message: error });
    for (const { value, path } of flatten(root ?? [], [])) {
      const node = syntax.documents[index]?.getIn(path, true);
      const line = isNode(node) && node.range ? syntax.lineAt(node.range[0]) : documentLine;
      const parsed = kubeObjectSchema.safeParse(value);
      if (parsed.success) {
        result.objects.push({ object: parsed.data, line, document: index, path });
      } else {
        const fields = parsed.error.issues.map((issue) => formatPath(issue.path.map(String)));
        const lacks = fields.join(', ') || 'apiVersion, kind, metadata';
        result.errors.push({ line, value, message: `Not a Kubernetes object: it needs a valid ${lacks}` });
      }
    }
  }
  return result;
}

function flatten(value: Json, path: Path): { value: Json; path: Path }[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => flatten(item, [...path, index]));
  if (isJsonObject(value) && typeof value.kind === 'string' && value.kind.endsWith('List')) {
    const { items } = value;
    if (Array.isArray(items) || value.kind === 'List') return flatten(items ?? [], [...path, 'items']);
  }
  return value === null ? [] : [{ value, path }];
}
