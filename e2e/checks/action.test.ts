import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { PACKAGE_ROOT } from '#lib/base/config/package-root.ts';
import { createTestRepository } from '#lib/clients/git/fixture.ts';

const read = (file) => readFile(join(PACKAGE_ROOT, file), 'utf8');

async function lint(action, workflow) {
  // actionlint reads only the inputs of an action, so its steps are linted as those of a workflow.
  const { inputs, runs } = parse(action);
  const steps = {
    on: {
      workflow_call: {
        inputs: Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: 'string' }])),
      },
    },
    jobs: { check: { 'runs-on': 'ubuntu-latest', steps: runs.steps } },
  };
  const project = await createTestRepository();
  await project.commit({
    'thaw/action.yml': action,
    '.github/workflows/example.yml': workflow.replace('your-organisation/thaw@main', './thaw'),
    '.github/workflows/steps.yml': stringify(steps),
  });
  const { stdout, exitCode } = await execa('actionlint', ['-oneline'], {
    cwd: project.directory,
    reject: false,
  });
  return { stdout, exitCode };
}

test('actionlint passes the Action and its example, and would not pass a wrong input in either', async () => {
  const [action, workflow] = await Promise.all([read('action.yml'), read('deploy/ci/github-workflow.yml')]);
  expect(await lint(action, workflow)).toEqual({ stdout: '', exitCode: 0 });

  const { stdout } = await lint(
    action.replace('inputs.base', 'inputs.bass'),
    workflow.replace('kubeconfig:', 'config:'),
  );
  expect(stdout).toMatch(/example\.yml.*"config" is not defined/);
  expect(stdout).toMatch(/steps\.yml.*"bass" is not defined/);
});
