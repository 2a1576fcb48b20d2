import { isJsonObject, type Json, type JsonObject } from '#lib/base/kube/json.ts';

/** `resource`: a file, directory or remote base. `plugin`: the same, or inline, configuring a plugin. */
export type ReferenceKind = 'resource' | 'plugin' | 'file';

const KINDS = new Map<string, ReferenceKind>([
  ...['resources', 'bases', 'components'].map((key) => [key, 'resource'] as const),
  ...['generators', 'transformers', 'validators'].map((key) => [key, 'plugin'] as const),
  ...['crds', 'configurations', 'path', 'paths', 'patches', 'patchesstrategicmerge', 'files', 'envs', 'env']
    .concat('targetfilepath', 'valuesfile', 'additionalvaluesfiles')
    .map((key) => [key, 'file'] as const),
]);

/** The only keys below which Kustomize's own types name more files. */
const CONTAINERS = new Set([
  'patches',
  'patchesjson6902',
  'configmapgenerator',
  'secretgenerator',
  'replacements',
  'openapi',
  'helmcharts',
]);

/** Kustomize matches keys without regard to case, as Go's JSON decoder does. */
export function foldKey(key: string): string {
  return key.toUpperCase().toLowerCase();
}

/** A kustomization or a built-in plugin's configuration, with every reference to a file passed through `replace`. */
export async function mapReferences(
  config: JsonObject,
  replace: (reference: string, kind: ReferenceKind) => Promise<string>,
): Promise<JsonObject> {
  async function visit(key: string, value: Json): Promise<Json> {
    if (Array.isArray(value)) {
      const items: Json[] = [];
      for (const item of value) items.push(await visit(key, item));
      return items;
    }
    if (isJsonObject(value)) return CONTAINERS.has(key) ? mapReferences(value, replace) : value;
    const kind = KINDS.get(key);
    if (!kind || typeof value !== 'string' || value === '') return value;
    const name = key === 'files' ? value.slice(0, value.indexOf('=') + 1) : '';
    return name + (await replace(value.slice(name.length), kind));
  }

  const entries: [string, Json][] = [];
  for (const [key, value] of Object.entries(config))
    entries.push([key, await visit(foldKey(key), value ?? null)]);
  return Object.fromEntries(entries);
}

export interface RemoteBase {
  repository: string;
  path: string;
  revision: string;
}

/** Reads `https://host/org/repo//path?ref=v1` and its relatives. Null for a local path or a plain file's URL. */
export function parseRemoteBase(reference: string): RemoteBase | null {
  const [address = '', query] = reference
    .replace(/^git::/i, '')
    .replace(/^github\.com[/:]/i, 'https://github.com/')
    .split('?');
  const [, host, rest] = /^([a-z+]+:\/\/[^/]*\/|[\w.-]+@[\w.-]+[:/])(.+)$/i.exec(address) ?? [];
  if (!host || !rest) return null;
  const parameters = new URLSearchParams(query);
  const revision = parameters.get('ref') ?? parameters.get('version') ?? '';
  const marked =
    /^(.*_git\/[^/]+)\/*(.*)$/.exec(rest) ??
    /^(.*?)\/\/(.*)$/.exec(rest) ??
    /^(.*?\.git)(?:\/(.*))?$/.exec(rest);
  if (!marked && /^http/i.test(host) && /\.(ya?ml|json)$/.test(rest)) return null;
  const [, name = rest, path = ''] = marked ?? /^([^/]+\/[^/]+)\/?(.*)$/.exec(rest) ?? [];
  return { repository: host + name, path, revision };
}
