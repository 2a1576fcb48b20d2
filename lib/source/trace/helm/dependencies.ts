import { posix } from 'node:path';
import { z } from 'zod';
import { parseDocuments } from '#lib/base/yaml/documents.ts';
import type { Tree } from '#lib/clients/git/types.ts';

const dependencySchema = z.object({
  name: z.string(),
  alias: z.string().nullish(),
  repository: z.string().nullish(),
});
const chartSchema = z.object({ dependencies: z.array(dependencySchema) }).catch({ dependencies: [] });

export function dependenciesOf(chartYaml: string | null | undefined): z.infer<typeof dependencySchema>[] {
  return chartSchema.parse(parseDocuments(chartYaml ?? '')[0]?.value).dependencies;
}

/** The directories of a chart's `file://` dependencies, by name. */
export async function localDependencies(tree: Tree, chart: string): Promise<Map<string, string>> {
  const dependencies = dependenciesOf(await tree.read(posix.join(chart, 'Chart.yaml')));
  return new Map(
    dependencies.flatMap(({ name, repository }) =>
      repository?.startsWith('file://')
        ? [[name, posix.join(chart, repository.slice('file://'.length))] as const]
        : [],
    ),
  );
}
