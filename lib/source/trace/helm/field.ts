import { keysOf, type Path } from '#lib/base/kube/path.ts';
import type { HelmSource } from '#lib/source/render/recipe.ts';
import type { Subject } from '../subject.ts';
import { openChart, type OpenChart } from './chart.ts';
import { linesEnding, linesToward, outlineOf, type KeyLine } from './outline.ts';
import { readValues, type Values } from './values.ts';

export interface TemplateLine extends KeyLine {
  /** As the chart's files name it. */
  file: string;
  /** Whether it spells the field itself, and not only a parent. */
  exact: boolean;
}

/** A field with what can be read about it from the chart, before anything is rendered. */
export interface HelmField extends Subject {
  source: HelmSource;
  chart: OpenChart;
  values: Values;
  /** The likeliest first. */
  lines: TemplateLine[];
  /** The object's template, and the named templates that it may include. */
  template: string;
  helpers: string;
  /** Where the values of the object's chart or subchart lie: one for each alias. */
  scopes: Path[];
}

export async function helmField(subject: Subject, source: HelmSource): Promise<HelmField> {
  const { snapshot, rendered, path } = subject;
  const chart = await openChart(snapshot, source);
  const file = rendered.file ?? '';
  const template = chart.files.get(file) ?? '';
  const helpers = [...chart.files].filter(([name]) => /(?:^|\/)templates\/(?:.*\/)?_[^/]*$/.test(name));
  const own = linesToward(outlineOf(template), rendered.object.kind, path).map((line) => ({
    ...line,
    file,
    exact: line.keys.length === keysOf(path).length,
  }));
  const included = helpers.flatMap(([name, text]) =>
    linesEnding(outlineOf(text), path).map((line) => ({ ...line, file: name, exact: true })),
  );
  return {
    ...subject,
    source,
    chart,
    values: await readValues(snapshot, source, chart),
    lines: [...own.filter(({ exact }) => exact), ...included, ...own.filter(({ exact }) => !exact)],
    template,
    helpers: helpers.map(([, text]) => text).join('\n'),
    scopes: chart.parts
      .filter(({ directory }) => file.startsWith(`${directory}templates/`))
      .map(({ scope }) => scope),
  };
}
