import { withoutValues } from '#lib/base/redact/known.ts';
import { plainWordsOnly } from '#lib/base/redact/program-output.ts';
import { redactText } from '#lib/base/redact/text.ts';
import { parseDocuments } from '#lib/base/yaml/documents.ts';
import { printablesOf } from './secrets.ts';

const LONGEST = 4000;
/** A shorter value is more likely a word of the sentence than a credential. */
const SHORTEST_INPUT = 8;

/** What Helm or Kustomize said, without the values that it was given: a chart's `fail` may print any of them. */
export function shownPart(said: string, job: { args: string[]; files: Map<string, Buffer> }): string {
  const parameters = job.args.flatMap((arg) => /^--set[\w-]*=[^=]+=(.+)/s.exec(arg)?.[1] ?? []);
  const values = job.files.entries().flatMap(([path, bytes]) => {
    if (path.startsWith('set/')) return [bytes.toString()];
    if (!path.startsWith('values/') && path !== 'chart/values.yaml') return [];
    return printablesOf(parseDocuments(bytes.toString())[0]?.value).map(({ value }) => String(value));
  });
  const inputs = [...parameters, ...values].filter(({ length }) => length >= SHORTEST_INPUT);
  return plainWordsOnly(redactText(withoutValues(said.trim(), inputs)).slice(0, LONGEST));
}
