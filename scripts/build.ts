import { createHash } from 'node:crypto';
import { existsSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, matchesGlob, relative } from 'node:path';
import { build as esbuild } from 'esbuild';
import { announce, step } from './step.ts';

const SOURCES = [
  '{app,lib,prisma,public}/**/*.*',
  '*.config.*',
  'package*.json',
  'tsconfig.json',
  'scripts/build.ts',
];
const NOT_SOURCES = ['lib/store/db/generated/**', '**/*.test.ts'];
const STAMP = 'dist/sources.sha256';

export async function build(): Promise<void> {
  const fingerprint = fingerprintSources();
  rmSync('dist', { recursive: true, force: true });
  await generateDatabaseClient();
  await bundle();
  await step('Building the pages', ['next', 'build'], { NODE_ENV: 'production' });
  writeFileSync(STAMP, fingerprint);
}

export async function buildIfChanged(): Promise<void> {
  const built = existsSync('.next/BUILD_ID') && existsSync(STAMP);
  if (!built || readFileSync(STAMP, 'utf8') !== fingerprintSources()) await build();
}

export function generateDatabaseClient(): Promise<void> {
  // Generating does not use the schema engine, but Prisma downloads it unless this names some file.
  const env = { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' };
  return step('Generating the database client', ['prisma', 'generate', '--no-hints'], env);
}

/** Split, so that each command loads only what it uses. Libraries go in too: most of their code falls away. */
export async function bundle(): Promise<void> {
  announce('Bundling the command line and the worker');
  await esbuild({
    entryPoints: {
      main: 'lib/cli/main.ts',
      web: 'lib/server/serve/web.ts',
      worker: 'lib/server/serve/worker.ts',
    },
    outdir: 'dist',
    chunkNames: '[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node24',
    external: ['next', 'pg-native'],
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 200,
    // Some libraries are CommonJS, and ask for Node's own modules with `require`.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
    logLevel: 'warning',
  });
}

function fingerprintSources(): string {
  const hash = createHash('sha256');
  const entries = globSync(SOURCES, { withFileTypes: true }).filter((entry) => entry.isFile());
  const files = entries.map(({ parentPath, name }) => relative('.', join(parentPath, name)));
  for (const file of files.toSorted()) {
    if (!NOT_SOURCES.some((pattern) => matchesGlob(file, pattern)))
      hash.update(file).update(readFileSync(file));
  }
  return hash.digest('hex');
}
