import { parseDocument } from 'yaml';
import { z } from 'zod';
import { Problem } from '#lib/base/errors/problem.ts';
import { chooseVersion } from './versions.ts';

const indexSchema = z.object({
  entries: z.record(
    z.string(),
    z.array(z.object({ version: z.string(), urls: z.array(z.string()).catch([]) })).catch([]),
  ),
});

/** The address of a chart's archive, from the text of its repository's index.yaml. */
export function archiveUrl(repository: URL, index: string, name: string, wanted: string): URL {
  const document = parseDocument(onlyEntry(index, name), {
    schema: 'failsafe',
    uniqueKeys: false,
    logLevel: 'silent',
  });
  const parsed = indexSchema.safeParse(document.errors.length === 0 && document.toJS());
  if (!parsed.success) {
    throw new Problem(
      'invalid',
      `${repository.href} is not a chart repository: its index.yaml lists no charts. Check the address.`,
    );
  }
  const releases = new Map(Object.entries(parsed.data.entries)).get(name) ?? [];
  const version = chooseVersion(
    releases.map((release) => release.version),
    wanted,
    `The chart ${name} in ${repository.href}`,
  );
  const [address] = releases.find((release) => release.version === version)?.urls ?? [];
  const url = address && URL.parse(address, repository);
  if (url && url.protocol.startsWith('http')) return url;
  throw new Problem(
    'invalid',
    `${repository.href} lists no HTTP address for ${name} ${version}. Index it again.`,
  );
}

/** A public index runs to tens of megabytes, of which one chart matters. */
function onlyEntry(index: string, name: string): string {
  const start = index.indexOf(`\n  ${name}:\n`);
  if (start < 0) return index;
  const rest = index.slice(start + 1);
  const end = rest.search(/\n {0,2}[^\s#-]/);
  return `entries:\n${end < 0 ? rest : rest.slice(0, end)}`;
}
