import { expect, test } from 'vitest';
import { importsOfLib, structureFaults } from './layers.ts';

const faultsOf = (...pairs) =>
  structureFaults(pairs.map(([from, to]) => ({ from: `lib/${from}.ts`, to: `lib/${to}.ts` })));

test('an import from a later layer is refused', () => {
  expect(faultsOf(['owners/a', 'base/kube/b'])).toEqual([]);
  expect(faultsOf(['owners/a', 'remedies/b'])).toEqual([expect.stringContaining('from a later layer')]);
  expect(faultsOf(['stray/a', 'base/b'])).toEqual([expect.stringContaining('is in no layer')]);
});

test('folders in a circle are refused, through other files and at any depth', () => {
  const chain = [
    ['workflows/a/one', 'workflows/b/deep/one'],
    ['workflows/b/two', 'workflows/c/one'],
  ];
  expect(faultsOf(...chain)).toEqual([]);
  expect(faultsOf(...chain, ['workflows/c/two', 'workflows/a/two'])).toHaveLength(3);
});

test('a registry may import its members, which import the types beside it', () => {
  expect(faultsOf(['owners/registry', 'owners/kapp/index'], ['owners/kapp/index', 'owners/types'])).toEqual(
    [],
  );
});

test('relative, aliased and late imports are all read', () => {
  expect(importsOfLib()).toEqual(
    expect.arrayContaining([
      { from: 'lib/base/kube/read.ts', to: 'lib/base/kube/path.ts' },
      { from: 'lib/base/kube/path.ts', to: 'lib/base/errors/problem.ts' },
      { from: 'lib/cli/commands/serve.ts', to: 'lib/server/serve/supervise.ts' },
    ]),
  );
});
