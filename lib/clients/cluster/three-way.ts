import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type Json, type JsonObject } from '#lib/base/kube/json.ts';
import { getAt } from '#lib/base/kube/path.ts';
import type { Schema } from './types.ts';

interface Versions<Value> {
  /** What was applied last time. Only what stands here can be removed. */
  applied: Json | undefined;
  live: Value;
  desired: Value;
}

/** The patch that a client-side apply sends: strategic where the kind takes one, else a JSON merge patch. */
export function threeWayPatch(
  { applied, live, desired }: Versions<JsonObject>,
  schema: Schema,
  retainKeys = false,
): JsonObject {
  const patch: JsonObject = {};
  for (const key of Object.keys(isJsonObject(applied) ? applied : {})) {
    if (getAt(desired, [key]) === undefined) patch[key] = null;
  }
  for (const [key, value] of Object.entries(desired)) {
    if (value === undefined) continue;
    const versions = { applied: getAt(applied, [key]), live: getAt(live, [key]) ?? null, desired: value };
    Object.assign(patch, patchField(key, versions, schema.at(key)));
  }

  const kept = Object.keys(desired).filter((key) => desired[key] !== null);
  const differs = Object.keys(patch).length > 0 || Object.keys(live).some((key) => !(key in desired));
  return retainKeys && differs && kept.length > 0 ? { ...patch, $retainKeys: kept.toSorted() } : patch;
}

function patchField(key: string, { applied, live, desired }: Versions<Json>, schema: Schema): JsonObject {
  const strategies = schema.strategic ? schema.patchStrategies : [];
  if (isJsonObject(live) && isJsonObject(desired) && !strategies.includes('replace')) {
    const patch = threeWayPatch({ applied, live, desired }, schema, strategies.includes('retainKeys'));
    return Object.keys(patch).length > 0 ? { [key]: patch } : {};
  }
  if (isDeepStrictEqual(live, desired)) return {};
  if (Array.isArray(live) && Array.isArray(desired) && strategies.includes('merge')) {
    return patchList(key, { applied, live, desired }, schema);
  }
  return { [key]: desired };
}

function patchList(key: string, { applied, live, desired }: Versions<Json[]>, schema: Schema): JsonObject {
  const mergeKey = schema.patchMergeKey;
  const idOf = (item: Json): Json => (mergeKey ? (getAt(item, [mergeKey]) ?? null) : item);
  const stubOf = (item: Json): Json => (mergeKey ? { [mergeKey]: idOf(item) } : item);
  const appliedItems = Array.isArray(applied) ? applied : [];
  const appliedById = Map.groupBy(appliedItems, idOf);
  const liveById = Map.groupBy(live, idOf);

  // Items that share a key, such as one port for TCP and UDP, pair off in order.
  const changes = desired.flatMap((item): Json[] => {
    const before = appliedById.get(idOf(item))?.shift();
    const now = liveById.get(idOf(item))?.shift();
    if (now === undefined) return [item];
    if (!mergeKey || !isJsonObject(now) || !isJsonObject(item)) return [];
    const retainKeys = schema.patchStrategies.includes('retainKeys');
    const patch = threeWayPatch({ applied: before, live: now, desired: item }, schema.at(0), retainKeys);
    return Object.keys(patch).length > 0 ? [{ ...patch, [mergeKey]: idOf(item) }] : [];
  });
  const removed = [...appliedById.values()].flat();
  if (changes.length + removed.length === 0 && isDeepStrictEqual(live.map(idOf), desired.map(idOf)))
    return {};

  const items = mergeKey
    ? [...changes, ...removed.map((item) => ({ $patch: 'delete', [mergeKey]: idOf(item) }))]
    : changes;
  return {
    ...(desired.length > 0 && { [`$setElementOrder/${key}`]: desired.map(stubOf) }),
    ...(items.length > 0 && { [key]: items }),
    ...(!mergeKey && removed.length > 0 && { [`$deleteFromPrimitiveList/${key}`]: removed }),
  };
}
