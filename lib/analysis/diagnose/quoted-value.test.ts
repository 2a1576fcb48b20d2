import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { quotedValue } from './quoted-value.ts';

const refusal = (field: string, value: string) =>
  `X "x" is invalid: ${field}: Invalid value: ${value}: field is immutable`;

test.each([
  ['spec.count', '3', ['spec', 'count'], 3],
  ['spec.attachedRequired', 'false', ['spec', 'attachRequired'], false],
  ['spec.clusterIPs[0]', '[]string{"10.0.0.9"}', ['spec', 'clusterIP'], '10.0.0.9'],
  ['volumeMode', '"Block"', ['spec', 'volumeMode'], 'Block'],
  ['metadata.annotations.a.io/b', '"c"', ['metadata', 'annotations', 'a.io/b'], 'c'],
  ['constructor', '3', ['constructor'], 3],
  ['spec.modes', '["A","B"]', ['spec', 'modes'], ['A', 'B']],
  [
    'spec.selector',
    'v1.LabelSelector{MatchLabels:map[string]string{"a":"b", "c":"d"}, MatchExpressions:[]v1.LabelSelectorRequirement(nil)}',
    ['spec', 'selector', 'matchLabels'],
    { a: 'b', c: 'd' },
  ],
])('the value of %s is read back from %s', (field, quoted, path, value) => {
  expect(quotedValue(refusal(field, quoted), field)).toEqual({ path, value });
});

test.each(['"string"', '"[redacted]"', 'core.PodTemplateSpec{Name:""}', '{"matchLabels":{"a"'])(
  '%s is not taken for a value',
  (quoted) => {
    expect(quotedValue(refusal('spec.x', quoted), 'spec.x')).toBeNull();
  },
);

test('any labels survive the way through a message that kapp has broken into lines', async () => {
  const word = fc.stringMatching(/^[a-z][a-z\d./-]{0,20}$/);
  await fc.assert(
    fc.property(fc.dictionary(word, word, { minKeys: 1, noNullPrototype: true }), (matchLabels) => {
      const message = refusal('spec.selector', JSON.stringify({ matchLabels })).replaceAll(': ', ':\n    ');
      expect(quotedValue(message, 'spec.selector')?.value).toEqual(matchLabels);
    }),
    { seed: 1 },
  );
});
