import pluralize from 'pluralize';
import type { Json } from '#lib/base/kube/json.ts';
import { describeRef } from '#lib/base/kube/object.ts';
import { erasesData, lossesOf, risksData } from '../losses.ts';
import { awaitsAcceptance, type CheckReport, type CheckResult, type Cost } from '../report.ts';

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

/** What follows from the sync of one object, worst first. */
export function harmsTold({ harms = [] }: CheckResult): string[] {
  return [
    ...new Set(
      harms.map(({ text, acceptedBy }) => (acceptedBy ? `${text} Accepted by ${acceptedBy}.` : text)),
    ),
  ];
}

/** What a reader should know beside the fields and the harms, one paragraph each. */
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
  return [`${risksData(result) ? 'Warning: ' : ''}${how} Cost: ${describeCost(cost)}.`];
}

export function isWorthTelling({ verdict, remedy, effect, harms = [] }: CheckResult): boolean {
  return verdict !== 'accepted' || remedy !== undefined || effect === 'prune' || harms.length > 0;
}

/** What any roll-out or harmless prune brings is told, but is no reason to start a comment. */
export function needsAttention({ verdict, remedy, effect, harms = [] }: CheckResult): boolean {
  return (
    verdict !== 'accepted' ||
    remedy !== undefined ||
    harms.some(({ dataLoss, downtime }) => dataLoss || downtime === 'extended' || effect === 'prune')
  );
}

function naming(some: CheckResult[]): string {
  return some[0] ? describeRef(some[0]) + (some.length > 1 ? ` and ${some.length - 1} more` : '') : '';
}

/** The whole outcome in a sentence or two, short enough for a commit status. */
export function headline(report: CheckReport): string {
  const erasing = report.results.filter(awaitsAcceptance);
  const said = [erasing.length > 0 && `Would erase data of ${naming(erasing)}.`, obstacleIn(report)];
  return said.filter(Boolean).join(' ') || outcomeOfSync(report.results);
}

function obstacleIn({ results, errors }: CheckReport): string | null {
  const { immutable = [], invalid = [], unknown = [] } = Object.groupBy(results, ({ verdict }) => verdict);
  if (immutable.length > 0) return `Would not sync: an immutable field changes in ${naming(immutable)}.`;
  if (invalid.length > 0) return `Would not sync: ${naming(invalid)} would be refused.`;
  if (errors[0]) return `Not judged. ${errors[0].message}`;
  return unknown.length > 0 ? `Not judged: there is no verdict on ${naming(unknown)}.` : null;
}

function outcomeOfSync(results: CheckResult[]): string {
  const erasing = results.filter(erasesData);
  const acceptors = [...new Set(lossesOf(...erasing).map(({ acceptedBy }) => acceptedBy))];
  if (erasing.length > 0)
    return `Would sync, and erase data of ${naming(erasing)}. Accepted by ${acceptors.join(', ')}.`;
  const [risky, remedied] = [results.filter(risksData), results.filter(({ remedy }) => remedy)];
  const pruned = results.filter(({ effect }) => effect === 'prune');
  if (risky.length > 0) return `Would sync, but may lose data of ${naming(risky)}.`;
  if (remedied.length > 0) return `Would sync, through a remedy for ${naming(remedied)}.`;
  if (pruned.length > 0) return `Would sync, and prune ${naming(pruned)}.`;
  const harmful = results.filter(needsAttention);
  if (harmful.length > 0) return `Would sync, with extended downtime through ${naming(harmful)}.`;
  if (results.length === 0) return 'Changes nothing that is deployed.';
  return `No immutable field is in the way of ${pluralize('changed object', results.length, true)}.`;
}
