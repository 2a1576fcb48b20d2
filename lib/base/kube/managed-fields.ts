import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { isJsonObject, type Json, type JsonObject } from './json.ts';
import type { KubeObject } from './object.ts';
import { getAt } from './path.ts';

const entriesSchema = z.array(
  z.object({
    manager: z.string().default(''),
    operation: z.string(),
    time: z.string().default(''),
    subresource: z.string().optional(),
    fieldsV1: z.custom<JsonObject>(isJsonObject).default({}),
  }),
);

export type ManagedFields = z.infer<typeof entriesSchema>[number];

/** Who wrote the object itself, as opposed to its status or scale. */
export function managedFields({ metadata }: KubeObject): ManagedFields[] {
  return (entriesSchema.safeParse(metadata.managedFields).data ?? []).filter((entry) => !entry.subresource);
}

/** The part of `object` that one manager owns. */
export function ownedPart(fieldsV1: JsonObject, object: JsonObject): JsonObject {
  const part: [string, Json][] = [];
  for (const [key, value] of Object.entries(object)) {
    const below = fieldsV1[`f:${key}`];
    if (value !== undefined && isJsonObject(below)) part.push([key, extract(below, value)]);
  }
  return Object.fromEntries(part);
}

function extract(fields: JsonObject, value: Json): Json {
  // A set without members owns the value whole.
  if (Object.keys(fields).length === 0) return value;
  if (isJsonObject(value)) return ownedPart(fields, value);
  if (!Array.isArray(value)) return value;

  const members = Object.entries(fields).flatMap(([name, below]) =>
    /^[kv]:/.test(name) && isJsonObject(below) ? [{ id: JSON.parse(name.slice(2)) as Json, below }] : [],
  );
  return value.flatMap((item) => {
    const member = members.find(({ id }) => identifies(id, item));
    return member ? [extract(member.below, item)] : [];
  });
}

function identifies(id: Json, item: Json): boolean {
  if (!isJsonObject(id)) return isDeepStrictEqual(id, item);
  return Object.entries(id).every(([key, value]) => getAt(item, [key]) === value);
}
