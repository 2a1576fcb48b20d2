import { formatPath, keysOf, startsWith, type Path } from '#lib/base/kube/path.ts';
import type { HelmSource } from '#lib/source/render/recipe.ts';
import type { Leaf } from '../leaves.ts';
import { spotOf, type Spot } from '../spot.ts';
import type { Subject } from '../subject.ts';
import type { Label, Lead, Tracer } from '../tracer.ts';
import { helmField, type HelmField } from './field.ts';
import { keysNearby, keysShowing, nearWords, textOf } from './keys.ts';
import { keysIn, markedValue, patternOf } from './markers.ts';
import { patchSetting } from './patches.ts';
import { spotIn, winnerOf } from './values.ts';

const MARKER_RENDERS = 3;
const SWITCH_RENDERS = 2;

export async function helmTracer(subject: Subject, source: HelmSource): Promise<Tracer> {
  const field = await helmField(subject, source);
  const landed = keysIn(await patternOf(field, keysShowing(field), MARKER_RENDERS));
  const keys = landed.length > 0 ? landed : await switchOf(field);
  const keyLeads = keys.flatMap(({ path }): Lead[] => {
    const winner = winnerOf(field.values, path);
    const spot = winner && spotIn(winner, path);
    return spot ? [{ spot, certain: true }] : [];
  });
  const version =
    source.chart.in === 'repository' ? await spotOf(subject.snapshot, source.chart.version.from) : null;
  const line = field.lines[0] ?? { file: subject.rendered.file ?? '', index: 0 };
  const template = await field.chart.inGit(line.file);
  const chartSpot: Spot | null = template ? { in: 'line', ...template, line: line.index + 1 } : version;
  const patch = await patchSetting(subject, source);
  const names = keys.map(({ path }) => formatPath(path)).join(', ');
  return {
    leads: [
      ...(patch ? [{ spot: patch, certain: true }] : []),
      ...keyLeads,
      ...(chartSpot ? [{ spot: chartSpot, certain: false }] : []),
    ],
    words:
      keys.length > 0
        ? keys.flatMap(({ path }) => keysOf(path).slice(-1))
        : [...nearWords(field)].filter((word) => /^[a-z]/.test(word)),
    label: (spot) => labelOf(field, spot, version),
    notes(label) {
      if (label?.via === 'values' || label?.via === 'owner' || label?.via === 'patch') return [];
      return [
        names
          ? `The chart takes this field from the values key ${names}.`
          : 'The chart has no values key for this field.',
      ];
    },
  };
}

/** A boolean or a key that picks a branch leaves no marker, but changing it changes the field. */
async function switchOf(field: HelmField): Promise<Leaf[]> {
  for (const key of keysNearby(field).slice(0, SWITCH_RENDERS)) {
    const flipped = await markedValue(field, [
      { path: key.path, value: typeof key.value === 'boolean' ? !key.value : 'other' },
    ]);
    const picksObject =
      flipped === null && textOf(key.value).toLowerCase() === textOf(field.value).toLowerCase();
    if (picksObject || (flipped && textOf(flipped.value) !== textOf(field.value))) return [key];
  }
  return [];
}

function labelOf({ values, source, rendered }: HelmField, spot: Spot, version: Spot | null): Label {
  const layer = values.layers.findLast((candidate) => below(spot, candidate.spot));
  if (layer) {
    const key = formatPath([...layer.scope, ...(below(spot, layer.spot) ?? [])]) || null;
    const what =
      layer.type === 'parameter'
        ? 'The Helm parameter'
        : layer.type === 'values'
          ? 'The values key'
          : "The chart's default for";
    return {
      via: 'values',
      key,
      explanation: `${key ? `${what} ${key}` : 'This values file'} sets the field, through ${rendered.file}.`,
    };
  }
  const key = 'path' in spot ? formatPath(spot.path) : null;
  if (source.chart.in === 'repository' && below(spot, version)) {
    const { name, pinned, version: asked } = source.chart;
    return {
      via: 'chart-version',
      key,
      explanation: `Version ${pinned ?? asked.value} of the chart ${name} renders the field this way.`,
    };
  }
  const patches = source.postRender?.renderers.flatMap((renderer) => renderer.patches) ?? [];
  if (patches.some(({ from }) => from.in === 'owner' && below(spot, from)))
    return { via: 'patch', key, explanation: 'This patch changes the field after the chart is rendered.' };
  if (spot.in === 'owner')
    return { via: 'owner', key, explanation: `The owner's setting ${key} changes what the chart renders.` };
  if (spot.in === 'file' && spot.file.endsWith('Chart.yaml')) {
    return {
      via: 'chart-version',
      key,
      explanation: `${key} in Chart.yaml decides how the field is rendered.`,
    };
  }
  return { via: 'template', key, explanation: "This line of the chart's templates renders the field." };
}

/** The rest of `spot`'s path, if it lies at or below `root`. */
function below(spot: Spot, root: Spot | null): Path | null {
  if (spot === root) return [];
  if (!root || !('path' in root) || !('path' in spot) || !startsWith(spot.path, root.path)) return null;
  const fileOf = (place: Spot): string =>
    place.in === 'file' ? `${place.tree.repository.key} ${place.file}` : place.in;
  return fileOf(spot) === fileOf(root) ? spot.path.slice(root.path.length) : null;
}
