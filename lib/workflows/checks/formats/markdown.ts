import { describeRef } from '#lib/base/kube/object.ts';
import { code, fenced, link, table, text } from '#lib/clients/forges/markdown.ts';
import type { Origin } from '#lib/source/trace/types.ts';
import { erasesData, lossFirst, risksData } from '../losses.ts';
import { type CheckReport, type CheckResult, exitCodeOf } from '../report.ts';
import {
  adviceOn,
  harmsTold,
  headline,
  isWorthTelling,
  needsAttention,
  placeOf,
  showValue,
} from './words.ts';

// Together these keep a comment readable. The forge's own limit is applied when it is posted.
const MOST = { objects: 20, fields: 10, harms: 10, owners: 10, errors: 10, messageLength: 1000 };

const VERDICTS = {
  immutable: 'has a field that cannot change',
  invalid: 'would be refused',
  unknown: 'could not be judged',
  accepted: 'would be updated',
};

export interface Links {
  line?(origin: Origin): string | undefined;
  fix?(result: CheckResult): string | undefined;
}

export function formatMarkdown(report: CheckReport, links: Links = {}): string {
  const { results, errors } = report;
  // One change to a shared base meets the same refusal on every cluster.
  const alike = Map.groupBy(lossFirst(results.filter(isWorthTelling).toSorted(byUrgency)), (result) =>
    JSON.stringify([
      describeRef(result),
      result.verdict,
      result.fields.length > 0 ? result.fields : [result.inferredFields, result.message],
      result.effect,
      harmsTold(result),
      adviceOn(result),
    ]),
  );
  const isAllErrors = errors.length > 0 && exitCodeOf(report) === 2;
  return `${[
    `### Thaw: ${text(isAllErrors ? 'Not judged.' : headline(report))}`,
    ...some([...alike.values()], MOST.objects, (group) => section(group, links)),
    ...(errors.length > 0 && alike.size > 0 ? ['#### Not judged'] : []),
    ...some(errors, MOST.errors, ({ file, line, message }) => [
      fenced([placeOf(file, line), shortened(message)].filter(Boolean).join(': ')),
    ]),
  ].join('\n\n')}\n`;
}

function byUrgency(a: CheckResult, b: CheckResult): number {
  const rank = (result: CheckResult): number =>
    Object.keys(VERDICTS).indexOf(result.verdict) + Number(!needsAttention(result));
  return rank(a) - rank(b);
}

function headingOf(result: CheckResult): string {
  const { verdict, effect, remedy, action } = result;
  const loss = erasesData(result) ? ', which erases data' : risksData(result) ? ', and may lose data' : '';
  if (verdict !== 'accepted') return VERDICTS[verdict] + loss;
  if (effect === 'prune') return `would be pruned${loss}`;
  if (remedy) return loss ? `would be recreated${loss}` : 'gets through by a remedy';
  return (action === 'create' ? 'would be created' : VERDICTS.accepted) + loss;
}

function some<Item>(items: Item[], most: number, show: (item: Item) => string[]): string[] {
  return [
    ...items.slice(0, most).flatMap(show),
    ...(items.length > most ? [`And ${items.length - most} more.`] : []),
  ];
}

function shortened(message: string): string {
  return message.length > MOST.messageLength ? `${message.slice(0, MOST.messageLength)}...` : message;
}

function section(group: CheckResult[], links: Links): string[] {
  const [result] = group;
  if (!result) return [];
  const { fields, inferredFields, message } = result;
  const shown: CheckResult['fields'] = fields.length > 0 ? fields : inferredFields;
  const rows = shown.slice(0, MOST.fields).map(({ path, live, desired, origin }) => {
    const place = origin ? placeOf(origin.file, origin.line) : placeOf(result.file, result.line);
    const line = link(place || 'not known', (origin && links.line?.(origin)) ?? '');
    return [code(path), code(showValue(live)), code(showValue(desired)), line];
  });
  const deployers = some(group, MOST.owners, (one) => {
    const fix = links.fix?.(one);
    return one.owner
      ? [
          `- Cluster ${code(one.cluster ?? '')}, by ${code(describeRef(one.owner))}${fix ? `: ${link('fix it in Thaw', fix)}` : ''}`,
        ]
      : [];
  });
  return [
    `#### ${code(describeRef(result))} ${headingOf(result)}`,
    ...some(harmsTold(result), MOST.harms, (harm) => [text(shortened(harm))]),
    ...(rows.length > 0
      ? [table([fields.length > 0 ? 'Field' : 'Likely field', 'Live', 'Desired', 'Line'], rows)]
      : []),
    ...(shown.length > MOST.fields ? [`And ${shown.length - MOST.fields} more fields.`] : []),
    ...(message && fields.length === 0 ? [fenced(shortened(message))] : []),
    ...adviceOn(result).map(text),
    ...(deployers.length > 0 ? [deployers.join('\n')] : []),
  ];
}
