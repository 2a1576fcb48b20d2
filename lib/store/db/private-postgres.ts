import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import pRetry from 'p-retry';
import { Client } from 'pg';
import { lock } from 'proper-lockfile';
import { messageOf, Problem } from '#lib/base/errors/problem.ts';

export interface Postgres {
  url: string;
  /** Starts a private server again, at the same address, if it has died. */
  revive(): Promise<void>;
  /** Stops a private server, unless another Thaw process still uses it. */
  release(): Promise<void>;
}

// Postgres refuses to run as root. As `nobody` it keeps only the right to pass through root's folders.
const AS_NOBODY = [
  '--reuid=65534',
  '--regid=65534',
  '--clear-groups',
  '--securebits=+no_setuid_fixup',
  '--inh-caps=-all,+dac_override',
  '--ambient-caps=-all,+dac_override',
];

/** Starts the Postgres in `dataDir`, or joins the one that already runs there, as after a `kill -9`. */
export async function startPrivatePostgres(dataDir: string): Promise<Postgres> {
  const home = join(dataDir, 'postgres');
  const data = join(home, 'data');
  try {
    await mkdir(home, { recursive: true, mode: 0o700 });
    const unlock = await lock(home, { stale: 5000, retries: { retries: 120, factor: 1 } });
    const sockets = await ensureRunning(home, data).finally(unlock);
    return {
      url: urlOf(sockets),
      revive: async () => {
        if (!(await isAlive(data))) await start(home, data, sockets);
      },
      release: () => stopWhenUnused(data, sockets),
    };
  } catch (error) {
    const lastLines = (await readFile(join(home, 'log'), 'utf8').catch(() => '')).split('\n').slice(-6);
    throw new Problem(
      'unavailable',
      `The private Postgres in ${home} did not start. Put Postgres 15 or later on PATH and make THAW_DATA_DIR writable, or set DATABASE_URL.\n${messageOf(error)}\n${lastLines.join('\n')}`,
    );
  }
}

async function ensureRunning(home: string, data: string): Promise<string> {
  if (!existsSync(data)) {
    const draft = `${data}.new`;
    await rm(draft, { recursive: true, force: true });
    await run('initdb', ['-D', draft, '-U', 'thaw', '--auth=trust', '--encoding=UTF8', '--no-locale']);
    await rename(draft, data);
  }
  const running = await runningAt(data);
  if (running) return running;
  // A socket's path holds 107 bytes, which the data folder may exceed. Only this user can enter the folder.
  const sockets = await mkdtemp('/tmp/thaw-');
  // A killed server's children take a moment to go, and until then a new one refuses to start.
  await pRetry(() => start(home, data, sockets), { retries: 4, factor: 1.5 });
  return sockets;
}

function start(home: string, data: string, sockets: string): Promise<void> {
  const options = `-k ${sockets} -p 5432 -c listen_addresses= -c max_connections=200 -c jit=off`;
  return run('pg_ctl', ['start', '--wait', '-D', data, '-l', join(home, 'log'), '-o', options]);
}

/** Its lines are the process id, the data folder, the start time, the port and the sockets' folder. */
async function readLockFile(data: string): Promise<string[]> {
  return (await readFile(join(data, 'postmaster.pid'), 'utf8').catch(() => '')).split('\n');
}

async function isAlive(data: string): Promise<boolean> {
  const [pid = ''] = await readLockFile(data);
  try {
    return process.kill(Number.parseInt(pid, 10), 0);
  } catch {
    return false;
  }
}

async function runningAt(data: string): Promise<string | null> {
  const [, , , , sockets] = await readLockFile(data);
  return sockets && (await otherClients(sockets)) !== null ? sockets : null;
}

async function stopWhenUnused(data: string, sockets: string): Promise<void> {
  // The connections of processes that have just ended linger for a moment.
  const unused = await pRetry(
    async () => {
      if (await otherClients(sockets)) throw new Error('In use');
      return true;
    },
    { retries: 4, minTimeout: 50 },
  ).catch(() => false);
  if (!unused) return;
  if (await runningAt(data)) await run('pg_ctl', ['stop', '--wait', '-D', data, '--mode=fast']);
  await rm(sockets, { recursive: true, force: true });
}

/** Null when the server does not answer. */
async function otherClients(sockets: string): Promise<number | null> {
  const client = new Client(urlOf(sockets));
  try {
    await client.connect();
    const { rowCount } = await client.query(
      "SELECT FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()",
    );
    return rowCount;
  } catch {
    return null;
  } finally {
    await client.end();
  }
}

function urlOf(sockets: string): string {
  return `postgres://thaw@localhost:5432/postgres?host=${encodeURIComponent(sockets)}&sslmode=disable`;
}

async function run(program: string, args: string[]): Promise<void> {
  const options = { extendEnv: false, env: { PATH: process.env.PATH, LC_ALL: 'C' }, cwd: '/' };
  if (process.getuid?.() === 0) await execa('setpriv', [...AS_NOBODY, program, ...args], options);
  else await execa(program, args, options);
}
