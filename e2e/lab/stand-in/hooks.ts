import { mkdir, mkdtemp, symlink, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type {
  V1ConfigMap,
  V1Container,
  V1Namespace,
  V1PersistentVolumeClaim,
  V1Pod,
  V1Volume,
} from '@kubernetes/client-node';
import { execa } from 'execa';
import { type Kube, RUN_HOOKS_LABEL } from '../client/kube.ts';

export interface Outcome {
  exitCode: number;
  output: string;
}

/** Only a Job's pod, made of kubectl images, in a namespace that opted in. */
export async function isRunnableHook(kube: Kube, pod: V1Pod): Promise<boolean> {
  const { namespace = '', ownerReferences } = pod.metadata ?? {};
  if (ownerReferences?.[0]?.kind !== 'Job') return false;
  if (!containersOf(pod).every(({ image }) => image?.includes('kubectl'))) return false;
  const { metadata } = await kube.get<V1Namespace>('Namespace', null, namespace);
  return metadata?.labels?.[RUN_HOOKS_LABEL] === 'true';
}

/** Runs the pod's containers in order as local processes, whose only credential is its ServiceAccount's token. */
export async function runHook(kube: Kube, pod: V1Pod, scratchDir: string): Promise<Outcome> {
  const kubeconfig = await kube.kubeconfigOf(
    pod.metadata?.namespace ?? '',
    pod.spec?.serviceAccountName ?? 'default',
  );
  const dir = await mkdtemp(join(scratchDir, 'hook-'));
  for (const volume of pod.spec?.volumes ?? []) await mount(kube, pod, volume, join(dir, volume.name));

  let output = '';
  for (const container of containersOf(pod)) {
    const { program, args, env } = commandOf(pod, container, dir);
    const { exitCode = 1, all } = await execa(program, args, {
      cwd: dir,
      env: { ...env, PATH: process.env.PATH, HOME: dir, KUBECONFIG: kubeconfig },
      extendEnv: false,
      stdin: 'ignore',
      all: true,
      reject: false,
      timeout: 300_000,
    });
    output += `${all}\n`;
    if (exitCode !== 0) return { exitCode, output };
  }
  return { exitCode: 0, output };
}

function containersOf({ spec }: V1Pod): V1Container[] {
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])];
}

function commandOf(
  pod: V1Pod,
  { command = ['kubectl'], args = [], env: variables = [], volumeMounts = [] }: V1Container,
  dir: string,
): { program: string; args: string[]; env: Record<string, string> } {
  const env: Record<string, string> = {};
  // Kubernetes expands $(NAME) and unescapes $$. Nothing is mounted, so mount paths are rewritten.
  const expand = (text: string): string =>
    volumeMounts
      .reduce(
        (result, { name, mountPath }) =>
          result.replaceAll(
            new RegExp(`(?<![\\w/])${RegExp.escape(mountPath)}(?![\\w-])`, 'g'),
            join(dir, name),
          ),
        text,
      )
      .replaceAll(/\$\$|\$\((\w+)\)/g, (whole, name?: string) => (name ? (env[name] ?? whole) : '$'));
  for (const { name, value = '', valueFrom } of variables) {
    env[name] = valueFrom?.fieldRef ? podField(pod, valueFrom.fieldRef.fieldPath) : expand(value);
  }
  const [program = 'kubectl', ...rest] = [...command, ...args];
  return { program: basename(program), args: rest.map(expand), env };
}

async function mount(kube: Kube, pod: V1Pod, volume: V1Volume, folder: string): Promise<void> {
  if (volume.persistentVolumeClaim) {
    const { claimName } = volume.persistentVolumeClaim;
    const namespace = pod.metadata?.namespace ?? null;
    const { spec } = await kube.get<V1PersistentVolumeClaim>('PersistentVolumeClaim', namespace, claimName);
    return symlink(kube.volumeFolder(spec?.volumeName ?? ''), folder);
  }
  await mkdir(folder);
  for (const [path, content] of Object.entries(await filesOf(kube, pod, volume))) {
    await writeFile(join(folder, path), content);
  }
}

async function filesOf(
  kube: Kube,
  pod: V1Pod,
  { configMap, downwardAPI }: V1Volume,
): Promise<Record<string, string>> {
  if (configMap) {
    const namespace = pod.metadata?.namespace ?? null;
    return (await kube.get<V1ConfigMap>('ConfigMap', namespace, configMap.name ?? '')).data ?? {};
  }
  const items = downwardAPI?.items ?? [];
  return Object.fromEntries(items.map(({ path, fieldRef }) => [path, podField(pod, fieldRef?.fieldPath)]));
}

/** The downward API: `metadata.name`, `metadata.namespace` or `metadata.annotations['key']`. */
function podField({ metadata = {} }: V1Pod, fieldPath = ''): string {
  const annotation = /^metadata\.annotations\['(.+)'\]$/.exec(fieldPath)?.[1];
  if (annotation) return metadata.annotations?.[annotation] ?? '';
  return (fieldPath === 'metadata.name' ? metadata.name : metadata.namespace) ?? '';
}
