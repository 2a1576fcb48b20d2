import { splitByObject } from '#lib/analysis/classify/classify.ts';
import type { ClassifyOptions } from '#lib/analysis/classify/types.ts';
import { IMMUTABLE_FIELD } from '#lib/base/kube/field.ts';
import { MASK } from '#lib/base/redact/mask.ts';
import { redactText } from '#lib/base/redact/text.ts';
import type { Failure, SyncState } from '#lib/owners/types.ts';
import { mayBeSameObject, type PartialRef } from '#lib/store/incidents/rows.ts';

const MESSAGE_LIMIT = 16_384;
/** A webhook's or a policy's own words. They may quote a value in any form, and the values are not known yet. */
const FREE_WORDS = /(?<=denied (?:the )?request:).+/s;

/** One object's failure for one cause, redacted and ready to store. */
export interface SeenFailure extends PartialRef {
  cause: string;
  hint: string;
  message: string;
  reportedFields: string[];
}

/** Masks before it cuts, since half of a value is no longer found. */
export function storableMessage(message: string): string {
  const redacted = redactText(message);
  if (redacted.length <= MESSAGE_LIMIT) return redacted.toWellFormed();
  // The object is named at the start, and the reason often stands after a dump of it.
  return `${redacted.slice(0, MESSAGE_LIMIT / 2)} […] ${redacted.slice(-MESSAGE_LIMIT / 2)}`.toWellFormed();
}

export function seenFailures(
  state: Extract<SyncState, { type: 'failing' }>,
  options: ClassifyOptions,
): SeenFailure[] {
  const all = state.failures.flatMap((failure) => split(failure, state.inventory, options));
  const byName = Map.groupBy(all, ({ name }) => name);
  return all.filter((failure) => {
    const sameObject = (byName.get(failure.name) ?? []).filter((other) => mayBeSameObject(failure, other));
    // An immutable field's other complaints, such as labels that no longer match, are the same failure.
    const cause = failure.name && sameObject.some(isImmutable) ? IMMUTABLE_FIELD : failure.cause;
    return sameObject.find((other) => other.cause === cause) === failure;
  });
}

function isImmutable({ cause }: SeenFailure): boolean {
  return cause === IMMUTABLE_FIELD;
}

function split(
  { message, object }: Failure,
  inventory: PartialRef[],
  options: ClassifyOptions,
): SeenFailure[] {
  const parts = splitByObject(message, options);
  // Cutting a long log down to its ends could lose the failure itself.
  const isWhole = object !== null || (parts.length === 1 && message.length <= MESSAGE_LIMIT);
  return parts.map(({ cause, hint, text, finding: { group, kind, namespace, name, reportedFields } }) => {
    const ref = object ?? completed({ group, kind, namespace, name }, inventory);
    const said = isWhole ? message : text;
    const isSecret = !ref.group && ref.kind?.toLowerCase() === 'secret';
    return {
      ...ref,
      cause,
      hint,
      message: storableMessage(isSecret ? said.replace(FREE_WORDS, ` ${MASK}`) : said),
      reportedFields: (reportedFields ?? []).map(storableMessage),
    };
  });
}

function completed(named: PartialRef, inventory: PartialRef[]): PartialRef {
  const [only, ...others] = inventory.filter((candidate) => mayBeSameObject(named, candidate));
  return only && others.length === 0 ? only : named;
}
