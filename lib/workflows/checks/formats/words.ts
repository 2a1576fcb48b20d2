import pluralize from 'pluralize';
import type { Json } from '#lib/base/kube/json.ts';
import { describeRef } from '#lib/base/kube/object.ts';
import type { CheckReport, CheckResult, Cost } from '../report.ts';

const LONGEST_VALUE = 120;

export function placeOf(file?: string | null, line?: number | null): string {
  return [file, line].filter(Boolean).join(':');
}

export function showValue(value: Json): string {
  if (value === null) return '(absent)';
  const text = JSON.stringify(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}...` : text;
}

export function describeCost({ downtime, dataLoss, addressChange }: Cost): string {
  const parts = [
    downtime === 'none' ? 'no downtime' : `${downtime} downtime`,
    dataLoss === 'none' ? 'no data loss' : `${dataLoss} data loss`,
  ];
  return [...parts, ...(addressChange ? ['a new address'] : [])].join(', ');
}

export function risksData({ remedy }: CheckResult): boolean {
  return remedy !== undefined && remedy.cost.dataLoss !== 'none';
}

/** What a reader should know beside the fields, one paragraph each. */
export function adviceOn(result: CheckResult): string[] {
  const { remedy, hindrance, suggestions = [] } = result;
  const advice = suggestions.map(
    ({ id, summary, cost }, at) =>
      `${at === 0 ? 'Safest remedy' : 'If the change is intended'}: ${id} (${describeCost(cost)}). ${summary}`,
  );
  if (result.withheld && result.fields.length > 0)
    advice.unshift(
      'The desired values are withheld, since this owner reads a Secret and the change brings template code.',
    );
  if (!remedy) return hindrance ? [hindrance, ...advice] : advice;
  const { setting, existing, cost } = remedy;
  const how = !existing
    ? `${setting} gets this through.`
    : risksData(result)
      ? `${setting} is already set, and would silently recreate this object, which holds data.`
      : `${setting} is already in place, and gets this through.`;
  return [
    [`${risksData(result) ? 'Warning: ' : ''}${how}`, `Cost: ${describeCost(cost)}.`, ...cost.warnings].join(
      ' ',
    ),
  ];
}

export function isWorthTelling({ verdict, remedy }: CheckResult): boolean {
  return verdict !== 'accepted' || remedy !== undefined;
}

/** The whole outcome in one sentence, short enough for a commit status. */
export function headline({ results, errors }: CheckReport): string {
  const naming = (some: CheckResult[]): string =>
    some[0] ? describeRef(some[0]) + (some.length > 1 ? ` and ${some.length - 1} more` : '') : '';
  const { immutable = [], invalid = [], unknown = [] } = Object.groupBy(results, ({ verdict }) => verdict);
  if (immutable.length > 0) return `Would not sync: an immutable field changes in ${naming(immutable)}.`;
  if (invalid.length > 0) return `Would not sync: ${naming(invalid)} would be refused.`;
  if (errors[0]) return `Not judged. ${errors[0].message}`;
  if (unknown.length > 0) return `Not judged: there is no verdict on ${naming(unknown)}.`;
  const [risky, remedied] = [results.filter(risksData), results.filter(({ remedy }) => remedy)];
  if (risky.length > 0) return `Would sync, but may lose data: it recreates ${naming(risky)}.`;
  if (remedied.length > 0) return `Would sync, through a remedy for ${naming(remedied)}.`;
  if (results.length === 0) return 'Changes nothing that is deployed.';
  return `No immutable field is in the way of ${pluralize('changed object', results.length, true)}.`;
}
