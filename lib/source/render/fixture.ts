import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { create } from 'tar';
import { printYaml } from '#lib/base/yaml/print.ts';
import { serve, type Handler, type TestServer } from '#lib/clients/git/fixture-server.ts';
import { scratchDirectory } from '#lib/clients/git/fixture.ts';
import { metadataOf } from './helm/chart.ts';

export type TextFiles = Record<string, string>;

export function configMap(name: string, data = '{}'): string {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata: ${data}\n`;
}

/** A chart whose one ConfigMap holds its values and version. */
export function chart(name: string, version = '1.0.0', more: TextFiles = {}): TextFiles {
  return {
    'Chart.yaml': `apiVersion: v2\nname: ${name}\nversion: ${version}\n`,
    'values.yaml': 'tier: default\n',
    'templates/values.yaml': configMap(
      '{{ .Release.Name }}-{{ .Chart.Name }}',
      '{ values: {{ toJson .Values | quote }}, version: "{{ .Chart.Version }}" }',
    ),
    ...more,
  };
}

export function inDirectory(directory: string, files: TextFiles): TextFiles {
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`${directory}/${path}`, text]));
}

export async function packageChart(
  files: TextFiles,
): Promise<{ name: string; version: string; archive: Buffer }> {
  const { name, version } = metadataOf(
    new Map([['Chart.yaml', Buffer.from(files['Chart.yaml'] ?? '')]]),
    'Chart.yaml',
  );
  const cwd = await scratchDirectory();
  for (const [path, text] of Object.entries(inDirectory(name, files))) {
    await mkdir(dirname(join(cwd, path)), { recursive: true });
    await writeFile(join(cwd, path), text);
  }
  return {
    name,
    version,
    archive: await buffer(create({ cwd, gzip: true }, Object.keys(inDirectory(name, files)))),
  };
}

export async function chartRepository(charts: TextFiles[]): Promise<Handler> {
  const packages = await Promise.all(charts.map(packageChart));
  const releases = packages.map(({ name, version }) => ({ name, version, urls: [`${name}-${version}.tgz`] }));
  const files = new Map<string, string | Buffer>(
    packages.map(({ name, version, archive }) => [`/${name}-${version}.tgz`, archive]),
  );
  files.set(
    '/index.yaml',
    printYaml({ apiVersion: 'v1', entries: { ...Object.groupBy(releases, ({ name }) => name) } }),
  );
  return ({ url = '' }, response) => response.writeHead(files.has(url) ? 200 : 404).end(files.get(url));
}

export async function serveCharts(charts: TextFiles[]): Promise<TestServer> {
  return serve(await chartRepository(charts));
}
