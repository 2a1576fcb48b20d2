import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { classify, splitByObject } from './classify.ts';

const eachLine = (change: (line: string) => string) => (text: string) =>
  text.split('\n').map(change).join('\n');
const wrap = (width: number) =>
  eachLine((line) => line.replaceAll(new RegExp(`(.{1,${width}})(?: |$)`, 'g'), '$1\n  '));

const LAYOUTS = {
  plain: (text: string) => text,
  wrapped: wrap(70),
  'boxed by Terraform': (text: string) => eachLine((line) => `│ ${line}`)(wrap(76)(text)),
};
const ENVELOPES = {
  none: (text: string) => text,
  JSON: (text: string) => JSON.stringify({ level: 'error', error: text, attempt: 2 }),
  logfmt: (text: string) => `level=error msg=${JSON.stringify(text)} attempt=2`,
  'JSON in JSON': (text: string) => JSON.stringify({ log: JSON.stringify({ msg: text }) }),
};
const TRANSPORTS = {
  colours: eachLine((line) => `\u001B[31m${line}\u001B[0m`),
  timestamps: eachLine((line) => `2026-01-02T03:04:05.678Z ${line}`),
  CRLF: (text: string) => text.replaceAll('\n', '\r\n'),
  retries: (text: string) => `${text}\n${text}`,
  noise: (text: string) => `INFO the tag is immutable\n${text}\nWARN cannot change directory`,
};

const refusal = fc.record({
  kind: fc.constantFrom('Deployment', 'Job', 'Service'),
  name: fc.stringMatching(/^[a-z][a-z\d-]{0,20}[a-z]$/),
  path: fc.constantFrom('spec.selector', 'spec.ports[0].name', 'metadata.labels[a.b/c]'),
  value: fc.oneof(fc.string(), fc.dictionary(fc.string(), fc.string(), { maxKeys: 3 })),
  fixed: fc.boolean(),
});

test('every refused object is found, in any mix of log forms', async () => {
  await fc.assert(
    fc.property(
      fc.uniqueArray(refusal, { minLength: 1, maxLength: 4, selector: ({ name }) => name }),
      fc.constantFrom(...Object.values(LAYOUTS)),
      fc.constantFrom(...Object.values(ENVELOPES)),
      fc.subarray(Object.values(TRANSPORTS)),
      (refusals, layout, envelope, transports) => {
        const message = refusals
          .map(
            ({ kind, name, path, value, fixed }) =>
              `cannot patch "${name}" with kind ${kind}: ${kind} "${name}" is invalid: ${path}: Invalid value: ${JSON.stringify(value)}: ${fixed ? 'field is immutable' : 'must be shorter'}`,
          )
          .join(' && ');
        const log = transports.reduce((text, transport) => transport(text), envelope(layout(message)));
        expect(classify(log).findings).toMatchObject(
          refusals
            .filter(({ fixed }) => fixed)
            .map(({ kind, name, path }) => ({ kind, name, reportedFields: [path] })),
        );
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

test('a line that a terminal cut inside a word is joined again', () => {
  const text = 'The Service "web" is invalid: spec.clusterIP: Invalid value: "": field is immutable';
  expect(classify(`${text.slice(0, 80)}\n${text.slice(80)}`)).toEqual(classify(text));
});

test('a cut word shows the width of a terminal, though another line is longer', () => {
  const text = 'The Service "web" is invalid: spec.clusterIP: Invalid value: "": field is immutable';
  const cut = `${'-'.repeat(200)}\n${text.slice(0, 40)}\n${text.slice(40, 80)}\n${text.slice(80)}`;
  expect(classify(cut)).toEqual(classify(text));
});

test.each([
  ['\u2018', '\u2019'],
  ['&#x27;', '&#x27;'],
  [String.raw`\u0022`, String.raw`\u0022`],
])('a name quoted with %s is read', (open, close) => {
  const text = `Job.batch ${open}seed${close} is invalid: spec.completions: Invalid value: 2: field is immutable`;
  expect(classify(text).findings).toMatchObject([{ kind: 'Job', name: 'seed' }]);
});

test("a Python client's bytes are unescaped", () => {
  const text = String.raw`b'{"message":"Secret \\"a\\" is invalid: type: Invalid value: \\"x\\": field is immutable"}'`;
  expect(classify(text).findings).toMatchObject([{ kind: 'Secret', name: 'a', reportedFields: ['type'] }]);
});

test('any jumble of message fragments gets an answer with a hint', async () => {
  const fragment = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 5 }),
    fc.constantFrom(
      'Job "a" is invalid: ',
      'Invalid value: ',
      'denied the request: ',
      'msg="',
      '\\"',
      '\\ud800',
      '{',
      '\n',
      ': ',
    ),
  );
  await fc.assert(
    fc.property(fc.array(fragment, { maxLength: 30 }), (fragments) => {
      expect(splitByObject(fragments.join(''))[0]?.hint).toBeTruthy();
    }),
    { seed: 1, numRuns: 500 },
  );
});
