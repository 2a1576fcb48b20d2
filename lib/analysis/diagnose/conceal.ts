import { sameRef, type ObjectRef } from '#lib/base/kube/object.ts';
import { getAt, type Path } from '#lib/base/kube/path.ts';
import { withoutValues } from '#lib/base/redact/known.ts';
import type { Diagnosis } from './types.ts';

/** A field that the owner fills from a Secret. `values` are the parts that came from there. */
export interface SecretField {
  object: ObjectRef;
  path: Path;
  values: string[];
}

/** Marks such fields for `redactFields`, and takes their old and new values out of the server's message. */
export function concealed(diagnosis: Diagnosis, secret: readonly SecretField[] = []): Diagnosis {
  const own = secret.filter(({ object }) => sameRef(object, diagnosis.object));
  if (own.length === 0) return diagnosis;
  const { live, message } = diagnosis;
  const values = own.flatMap(({ path, values: now }) => [...now, getAt(live, path)]);
  const texts = values.filter((value) => typeof value === 'string');
  return {
    ...diagnosis,
    secretPaths: own.map(({ path }) => path),
    message: message && withoutValues(message, texts),
  };
}
