import { z } from 'zod';
import type { KubeObject } from '#lib/base/kube/object.ts';
import { count, flag, list, part, text } from '../lenient.ts';

const gitSchema = part({
  url: text,
  ref: text,
  subPath: text,
  refSelection: part({ semver: part({ constraints: text }) }),
});

const templateSchema = z.object({
  ytt: part({ paths: list(text), inline: z.unknown().optional() }).nullish(),
  kbld: z.unknown().optional(),
  helmTemplate: part({
    name: text,
    namespace: text,
    path: text,
    valuesFrom: list(part({ path: text })),
  }).nullish(),
});

/** Of an App and a PackageInstall alike: the second has a part of the first's fields. */
const appSchema = z.object({
  metadata: part({
    name: text,
    namespace: text,
    generation: count,
    ownerReferences: list(part({ kind: text })),
  }),
  spec: part({
    paused: flag,
    canceled: flag,
    defaultNamespace: text,
    cluster: part({ namespace: text, kubeconfigSecretRef: part({ name: text }) }),
    fetch: list(part({ git: gitSchema })),
    template: list(templateSchema),
    deploy: list(part({ kapp: part({ intoNs: text }) })),
  }),
  status: part({
    observedGeneration: count,
    consecutiveReconcileFailures: count,
    usefulErrorMessage: text,
    lastAttemptedVersion: text,
    conditions: list(part({ type: text, status: text, message: text })),
    fetch: part({ stdout: text }),
    deploy: part({ kapp: part({ associatedResources: part({ label: text }) }) }),
  }),
});

export type App = z.infer<typeof appSchema>;

export function parseApp(object: KubeObject): App {
  return appSchema.parse(object);
}
