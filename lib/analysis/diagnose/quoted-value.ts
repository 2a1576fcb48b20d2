import { clean } from '#lib/analysis/classify/clean.ts';
import type { Assignment } from '#lib/base/kube/field.ts';
import type { Json } from '#lib/base/kube/json.ts';
import type { Path } from '#lib/base/kube/path.ts';
import { MASK } from '#lib/base/redact/mask.ts';
import { reportedPath } from './rules.ts';

const SCALAR = /^(?:"(?:[^"\\]|\\.)*"|true|false|-?\d+)(?=:)/;
/** Kubernetes prints lists and selectors as JSON from 1.34 on, and in Go's syntax before. */
const TEXTS = /^(?:\[\][\w.]+\{|\[)((?:"[^"]*",? ?)+)[\]}]:/;
const LABELS = /^(?:[\w.&]+\{MatchLabels: ?map\[string\]string|\{"matchLabels": ?)(\{[^{}]*\})/;
/** A CEL rule's refusal quotes the field's type, and older servers quote a missing value. */
const NOT_A_VALUE = /^"(?:string|object|array|integer|number|boolean|null)"$/;

/** Fields that the server calls by another name than manifests do. */
const MISSPELT = new Map([
  ['spec.attachedRequired', 'spec.attachRequired'],
  ['volumeMode', 'spec.volumeMode'],
  ['spec.clusterIPs[0]', 'spec.clusterIP'],
]);

/** The path of a field that a message names. */
export function namedPath(field: string): Path {
  const [, map, key] = /^metadata\.(annotations|labels)\.(.+)/.exec(field) ?? [];
  if (map && key) return ['metadata', map, key];
  return reportedPath(MISSPELT.get(field) ?? field);
}

/** The refused value of a field, where the message quotes it in a form that can be read back. */
export function quotedValue(message: string, field: string): Required<Assignment> | null {
  const [, quoted = ''] = clean(message).replaceAll(/\s+/g, ' ').split(`${field}: Invalid value: `);
  const path = namedPath(field);
  const [texts, labels] = [TEXTS.exec(quoted)?.[1], LABELS.exec(quoted)?.[1]];
  if (labels) return read([...path, 'matchLabels'], labels);
  // A Service's refusal points at one address, and quotes all of them.
  if (texts && field === 'spec.clusterIPs[0]') return read(path, texts.split(',')[0] ?? '');
  if (texts) return read(typeof path.at(-1) === 'number' ? path.slice(0, -1) : path, `[${texts}]`);
  return read(path, SCALAR.exec(quoted)?.[0] ?? '');
}

function read(path: Path, json: string): Required<Assignment> | null {
  if (NOT_A_VALUE.test(json) || json.includes(MASK)) return null;
  try {
    return { path, value: JSON.parse(json) as Json };
  } catch {
    return null;
  }
}
