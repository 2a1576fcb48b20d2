import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '#lib/base/config/package-root.ts';

export interface ThawProcess {
  pid: number;
  /** Standard output and error so far. */
  output(): string;
  hasExited(): boolean;
  exitCode: Promise<number | null>;
}

/** Runs the built `thaw` in a process group of its own; with THAW_TEST_SOURCE set, the source instead. */
export function spawnThaw(args: string[], env: NodeJS.Dict<string>, executable?: string): ThawProcess {
  const { PATH, HOME, NODE_ENV, NODE_COMPILE_CACHE, THAW_TEST_SOURCE } = process.env;
  const options = { env: { PATH, HOME, NODE_ENV, NODE_COMPILE_CACHE, ...env }, detached: true };
  const child =
    THAW_TEST_SOURCE && !executable
      ? spawn(process.execPath, [join(PACKAGE_ROOT, 'lib/cli/main.ts'), ...args], options)
      : spawn(executable ?? join(PACKAGE_ROOT, 'bin/thaw'), args, options);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += String(chunk)));
  const stopWithTest = (): void => void child.kill();
  process.on('exit', stopWithTest);
  return {
    pid: child.pid ?? Number.NaN,
    output: () => output,
    hasExited: () => child.exitCode !== null || child.signalCode !== null,
    exitCode: once(child, 'close').then(() => {
      process.off('exit', stopWithTest);
      return child.exitCode;
    }),
  };
}
