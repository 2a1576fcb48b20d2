import * as fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, it } from 'vitest';
import { learnValues, trackingSecrets } from '#lib/base/redact/known.ts';
import { code, defuse, fenced, fitBody, link, plainLine, table, text } from './markdown.ts';

const markdown = new MarkdownIt({ html: true });
const RUNS = { seed: 1, numRuns: 1000 };
const pieces = [
  ...'`*_[]()<>#~&$!|\\/-+=:.@1a \t\n\r\0'.split(''),
  '```',
  '&amp;',
  '<b>',
  '/close',
  'fixes ',
  'https://',
  '😀',
];
const awkward = fc
  .string({ unit: fc.constantFrom(...pieces), maxLength: 20, size: 'max' })
  // A URL's user is masked.
  .filter((value) => !/:\/\/.*@/s.test(value));

// oxlint-disable-next-line no-control-regex
const flat = (value) => value.replace(/[\0\t\n\r]/g, ' ');
const visible = (value) => value.replaceAll('\u200B', '');
const inlines = (source) => markdown.parse(source, {}).filter(({ type }) => type === 'inline');

describe('text', () => {
  it('shows any words as one paragraph of those words', async () => {
    await fc.assert(
      fc.property(awkward, (value) => {
        const words = markdown.utils.escapeHtml(flat(value).trim());
        expect(visible(markdown.render(text(value)))).toBe(words && `<p>${words}</p>\n`);
        expect(text(value)).not.toMatch(/^\/|@\w|#\d|:\/\//);
      }),
      RUNS,
    );
  });

  it('leaves a field path and an ordinary sentence readable in the source', () => {
    for (const value of [
      'spec.selector.matchLabels.tier',
      'This fixes web-app (prod), 3 of 4.',
      'app.kubernetes.io/name',
    ]) {
      expect(text(value)).toBe(value);
    }
  });
});

it('masks a credential before escaping changes its spelling', () => {
  const written = trackingSecrets(() => {
    learnValues(['open_sesame*7']);
    return [text, code, fenced, (value) => plainLine(value, 100)].map((write) => write('say open_sesame*7'));
  });
  expect(written.join()).not.toContain('sesame');
});

describe('defuse', () => {
  it.each([
    ['@all', /@all/],
    ['see a/b#1, !2, ~bug and GH-3', /#1|!2|~bug|GH-3/],
    ['Closes: https://git.example.com/a/b/issues/4', /closes/i],
    ['fix issue OPS-12', /fix/],
    ['Resolved #5', /resolved/i],
  ])('breaks the reference in "%s" without changing how it looks', (value, live) => {
    expect(defuse(value)).not.toMatch(live);
    expect(visible(defuse(value))).toBe(value);
  });
});

it('keeps a title on one line and within its limit, in whole characters', async () => {
  await fc.assert(
    fc.property(awkward, fc.integer({ min: 1, max: 20 }), (value, limit) => {
      const line = plainLine(value, limit);
      expect(line.length).toBeLessThanOrEqual(limit);
      expect(line.isWellFormed()).toBe(true);
      expect(line).not.toMatch(/[\n\r]/);
    }),
    RUNS,
  );
});

it('shows any value as one code span', async () => {
  await fc.assert(
    fc.property(
      awkward.filter((value) => flat(value).trim() !== ''),
      (value) => {
        expect(inlines(code(value))).toMatchObject([
          { children: [{ type: 'code_inline', content: flat(value) }] },
        ]);
      },
    ),
    RUNS,
  );
});

it('shows any lines as one block, and starts no line with a slash', async () => {
  await fc.assert(
    fc.property(awkward, (value) => {
      const block = fenced(`${value}.`, 'diff');
      const content = `${value}.\n`.replace(/\r\n?/g, '\n').replaceAll('\0', '\uFFFD');
      expect(markdown.parse(block, {})).toMatchObject([{ type: 'fence', info: 'diff', content }]);
      expect(block).not.toMatch(/^\//m);
    }),
    RUNS,
  );
});

it('keeps each value in its own cell', async () => {
  await fc.assert(
    fc.property(awkward, (value) => {
      const cells = inlines(table(['a', 'b', 'c'], [[text(`${value}.`), code(`${value}.`), 'end']])).slice(3);
      const shown = cells.map(({ children }) => visible(children!.map(({ content }) => content).join('')));
      expect(shown).toEqual([flat(`${value}.`).trim(), flat(`${value}.`), 'end']);
    }),
    RUNS,
  );
});

describe('link', () => {
  it('makes one link whatever the label and the path hold', async () => {
    await fc.assert(
      fc.property(awkward, awkward, (label, path) => {
        const html = markdown.renderInline(link(label, `https://user:secret@example.com/${path}`));
        expect(html).toMatch(/^<a href="https:\/\/example\.com\/[^"]*">[^<]*<\/a>$/);
      }),
      RUNS,
    );
  });

  it.each(['javascript:alert(1)', 'data:text/html,a', '/relative', ''])(
    'shows only the label for "%s"',
    (url) => {
      expect(link('a', url)).toBe('a');
    },
  );
});

describe('fitBody', () => {
  const block = fc.oneof(
    awkward.map(text),
    awkward.map((value) => code(`${value} @all`)),
    awkward.map((value) => fenced(`${value}\n@all`)),
  );

  it('stays within the limit, ends outside every fence and lets no code out as text', async () => {
    await fc.assert(
      fc.property(fc.array(block, { minLength: 5 }), fc.integer({ min: 40, max: 200 }), (blocks, limit) => {
        const body = blocks.join('\n\n');
        const fitted = fitBody(body, limit);
        if (body.length <= limit) return fitted === body;
        expect(fitted.length).toBeLessThanOrEqual(limit);
        expect(fitted.isWellFormed()).toBe(true);
        expect(markdown.render(fitted)).toMatch(/<p><em>The rest is too long to show here.<\/em><\/p>\n$/);
        const words = inlines(fitted).flatMap(({ children }) =>
          children!.filter(({ type }) => type === 'text'),
        );
        expect(words.map(({ content }) => content).join()).not.toContain('@all');
      }),
      RUNS,
    );
  });

  it('keeps the start of a very long line in a fence', () => {
    expect(fitBody(fenced('x'.repeat(500)), 100)).toMatch(/^```\nx{50,}\n```\n/);
  });
});
