import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startPrivatePostgres } from '#lib/store/db/private-postgres.ts';
import { freePort, RUN, until, useLab } from '../lab/index.ts';
import { connectThaw, type ThawClient } from './client.ts';
import { spawnThaw, type ThawProcess } from './process.ts';

export interface ThawOptions {
  /** These add to, or replace, the defaults: the lab's cluster and its Gitea. */
  env?: NodeJS.Dict<string>;
  settings?: object;
  /** Flags for `thaw serve`. */
  args?: string[];
  /** An installed `thaw`, in place of the checkout's. */
  executable?: string;
}

export interface Thaw extends ThawClient {
  url: string;
  /** What it runs with, for running another command against the same data. */
  env: NodeJS.Dict<string>;
  dataDir: string;
  process(): ThawProcess;
  /** Ends its processes with `signal` and starts them again on the same data and port. */
  restart(signal?: NodeJS.Signals): Promise<void>;
  /** Stops it and removes its data. */
  stop(): Promise<void>;
}

/** Settings that keep a Thaw from diagnosing the Applications of the other test files. */
export const OWN_APPS_ONLY = { watch: { labelSelector: `thaw.test/run=${RUN}` } };

/** Starts a real `thaw serve` with a private Postgres, on the lab. */
export async function startThaw(options: ThawOptions = {}): Promise<Thaw> {
  const { kubeconfig, gitea } = useLab();
  const dataDir = await mkdtemp(join(tmpdir(), 'thaw-test-'));
  const port = options.env?.PORT ?? (await freePort());
  const url = `http://127.0.0.1:${port}`;
  const settings = {
    forges: [{ type: 'gitea', url: gitea.url, tokenEnv: 'GITEA_TOKEN' }],
    ...options.settings,
  };
  const env: NodeJS.Dict<string> = {
    PORT: String(port),
    KUBECONFIG: kubeconfig,
    GITEA_TOKEN: gitea.token,
    THAW_DATA_DIR: dataDir,
    THAW_CONFIG: join(dataDir, 'settings.json'),
    ...options.env,
  };
  await writeFile(join(dataDir, 'settings.json'), JSON.stringify(settings));

  async function start(): Promise<ThawProcess> {
    const started = spawnThaw(['serve', ...(options.args ?? [])], env, options.executable);
    await until('thaw serve', async () => started.hasExited() || started.output().includes('Thaw is ready'));
    if (started.hasExited()) throw new Error(`thaw serve ended:\n${started.output()}`);
    return started;
  }

  async function end(signal: NodeJS.Signals): Promise<void> {
    if (!running.hasExited()) process.kill(-running.pid, signal);
    await running.exitCode;
  }

  let running = await start();
  return {
    ...connectThaw(url, env.THAW_ADMIN_TOKEN),
    url,
    env,
    dataDir,
    process: () => running,
    async restart(signal = 'SIGTERM') {
      await end(signal);
      running = await start();
    },
    async stop() {
      await end('SIGTERM');
      const wasKilled = (await running.exitCode) !== 0;
      if (wasKilled && !env.DATABASE_URL) await (await startPrivatePostgres(dataDir)).release();
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}
