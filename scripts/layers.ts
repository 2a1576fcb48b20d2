// The linter's rules on lib's structure. Circles between files are oxlint's `import/no-cycle`.
import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Each imports only from those before it. */
const LAYERS = [
  'base',
  'clients',
  'store',
  'analysis',
  'source',
  'owners',
  'forecast',
  'remedies',
  'workflows',
  'server',
  'cli',
];
const SPECIFIER = /(?:from |import ?\(?)'(#lib\/|\.)([^']*)'/g;

export interface Import {
  from: string;
  to: string;
}

/** Tests and their fixtures set up whatever they need, from any layer. */
export function importsOfLib(): Import[] {
  const exclude = ['**/*.test.ts', '**/fixture*.ts', '**/fixtures/**', '**/generated/**'];
  return globSync('lib/**/*.ts', { exclude }).flatMap((from) =>
    [...readFileSync(from, 'utf8').matchAll(SPECIFIER)].map(([, start, rest = '']) => ({
      from,
      to: start === '.' ? join(dirname(from), `.${rest}`) : `lib/${rest}`,
    })),
  );
}

export function structureFaults(imports: Import[]): string[] {
  return [...new Set([...imports.flatMap(layerFaults), ...folderCircles(imports)])];
}

function layerFaults({ from, to }: Import): string[] {
  const [own = -1, other = -1] = [from, to].map((file) => LAYERS.indexOf(file.split('/')[1] ?? ''));
  if (own === -1) return [`${from} is in no layer. Move it into one of ${LAYERS.join(', ')}.`];
  return other > own ? [`${from} imports ${to}, from a later layer. Move what they share down.`] : [];
}

/** A folder stands for all that is below it, and is compared with the folders beside it. */
function folderCircles(imports: Import[]): string[] {
  const edges = imports.flatMap(({ from, to }) => {
    const [one, other] = [dirname(from).split('/'), dirname(to).split('/')];
    const depth = one.findIndex((name, at) => name !== other[at]);
    if (depth === -1 || depth === other.length) return [];
    const folder = (path: string[]): string => path.slice(0, depth + 1).join('/');
    return [{ from: folder(one), to: folder(other), example: `${from} imports ${to}` }];
  });
  const leaving = Map.groupBy(edges, ({ from }) => from);
  return edges
    .filter(({ from, to }) => {
      const reached = new Set([to]);
      for (const folder of reached) for (const edge of leaving.get(folder) ?? []) reached.add(edge.to);
      return reached.has(from);
    })
    .map(({ from, to, example }) => `${from} and ${to} are in a circle: ${example}.`);
}
