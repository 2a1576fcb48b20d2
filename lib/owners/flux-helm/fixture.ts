import type { JsonObject } from '#lib/base/kube/json.ts';
import type { KubeObject } from '#lib/base/kube/object.ts';

export const WEB_CHART = {
  'Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'values.yaml': 'tier: default\nimage: web:1\n',
  'templates/web.yaml': `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector:
    matchLabels:
      tier: {{ .Values.tier }}
  template:
    metadata:
      labels:
        tier: {{ .Values.tier }}
    spec:
      containers:
        - name: web
          image: {{ .Values.image }}
          args: [{{ .Values.password | default "none" | upper | quote }}]
`,
};

export function helmRelease(spec: JsonObject, name = 'web'): KubeObject {
  return {
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    metadata: { name, namespace: 'flux-system' },
    spec: { interval: '10m', ...spec },
  };
}

/** The part of a spec that takes the directory `chart` of a GitRepository. */
export function inGit(name: string, more: JsonObject = {}): JsonObject {
  return { chart: { spec: { chart: './chart', sourceRef: { kind: 'GitRepository', name }, ...more } } };
}
