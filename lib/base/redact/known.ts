import { isJsonObject } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { MASK } from './credentials.ts';

/** Anything shorter is found in too many other words, and would make a message unreadable. */
export const SHORTEST = 4;

/** Masks values that are known to be secret, as they are and as JSON spells them. */
export function withoutValues(text: string, values: readonly string[]): string {
  return values
    .map((value) => value.trim())
    .filter((value) => value.length >= SHORTEST)
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
    .toSorted((a, b) => b.length - a.length)
    .reduce((masked, value) => masked.replaceAll(value, MASK), text);
}

/** Each line of what the Secrets among `objects` hold, in clear and in base64. */
export function secretValuesOf(objects: readonly KubeObject[]): string[] {
  return objects
    .filter(({ kind }) => kind === 'Secret')
    .flatMap(({ data, stringData }) => {
      const [encoded = [], plain = []] = [data, stringData].map((map) =>
        Object.values(isJsonObject(map) ? map : {}).map(String),
      );
      return [
        ...encoded.flatMap((value) => [value, Buffer.from(value, 'base64').toString()]),
        ...plain.flatMap((value) => [value, Buffer.from(value).toString('base64')]),
      ];
    })
    .flatMap((value) => value.split('\n'));
}
