export type Json = string | number | boolean | null | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** RFC 7386: null removes, and a list is replaced. */
export function mergePatch<Target extends JsonObject>(target: Target, patch: JsonObject): Target {
  const merged: JsonObject = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    const present = merged[key];
    if (value === null) delete merged[key];
    else if (isJsonObject(value)) merged[key] = mergePatch(isJsonObject(present) ? present : {}, value);
    else if (value !== undefined) merged[key] = value;
  }
  return merged as Target;
}
