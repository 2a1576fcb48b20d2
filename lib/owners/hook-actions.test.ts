import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTasks, printTasks } from './hook-actions.ts';

const word = fc.stringMatching(/^[a-z][a-z\d.:-]{0,8}$/);
const object = fc.record({
  group: fc.constantFrom('', 'apps', 'elbv2.k8s.aws'),
  kind: fc.constantFrom('Service', 'StatefulSet'),
  namespace: fc.option(word),
  name: word,
});
const map = fc.dictionary(
  word,
  fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('a  b', 'a\nwhen b', null)),
);
const manifest = fc.record({ apiVersion: word, kind: word, metadata: fc.record({ name: word }), data: map });
const actionOf = (verb, rest = {}) => fc.record({ verb: fc.constant(verb), object, ...rest });
const action = fc.oneof(
  actionOf('patch', { patch: map }),
  actionOf('scale', { replicas: fc.nat(99) }),
  actionOf('delete', { uid: word, propagation: fc.constantFrom('Background', 'Orphan') }),
  actionOf('create', { manifest }),
  actionOf('await'),
  actionOf('disown', { field: word }),
);
const task = fc.record(
  { object, uid: word, markedVolume: word, actions: fc.array(action, { maxLength: 4 }) },
  { requiredKeys: ['object', 'uid', 'actions'] },
);

test("any tasks read back as they were printed, so the forecast simulates what the hook's script does", async () => {
  await fc.assert(
    fc.property(fc.array(task, { maxLength: 3 }), (tasks) => {
      expect(parseTasks(printTasks(tasks, ({ name }) => `/api/${name}`))).toEqual(tasks);
    }),
    { seed: 13 },
  );
});

test.each([
  ['an action before any task', 'await Job.batch shop seed'],
  ['an unknown verb', 'when Service shop web 1\nexec Service shop web'],
  ['a patch that is not JSON', 'when Service shop web 1\npatch Service shop web {'],
  ['a negative count', 'when Service shop web 1\nscale Deployment.apps shop web -1'],
  ['a deletion without its UID', 'when Service shop web 1\ndelete Service shop web'],
])('%s is not taken for a hook of Thaw', (_case, text) => {
  expect(parseTasks(text)).toBeNull();
});
