import type { Diagnosis } from '#lib/analysis/diagnose/types.ts';
import { formatPath, getAt, parsePath } from '#lib/base/kube/path.ts';
import { withoutValues } from '#lib/base/redact/known.ts';
import { MASK } from '#lib/base/redact/mask.ts';
import { WITHHELD } from '#lib/workflows/changes/templates.ts';
import type { CheckResult } from '../report.ts';

/** Thaw's own words, which a Secret's value may happen to equal. */
const OWN_WORDS = /^(verdict|action|effect|downtime|dataLoss|lossId|via)$/;

/** Leaves nothing that the change's own templates could have written. */
export function withoutRendered(result: CheckResult, { live }: Diagnosis): CheckResult {
  const { fields, message, hindrance, remedy } = result;
  const asFarAsLive = (text: string): string => {
    const path = parsePath(text);
    const end = path.findIndex((_key, depth) => getAt(live, path.slice(0, depth + 1)) === undefined);
    return formatPath(end === -1 ? path : [...path.slice(0, end), MASK]);
  };
  return {
    ...withoutHarmTexts(result),
    fields: fields.map((field) => ({
      ...field,
      path: asFarAsLive(field.path),
      desired: MASK,
      origin: field.origin && { ...field.origin, key: null, explanation: '' },
    })),
    withheld: true,
    inferredFields: [],
    message: message && WITHHELD,
    hindrance: hindrance && WITHHELD,
    remedy: remedy && {
      ...remedy,
      setting: `The remedy ${remedy.id}`,
      cost: { ...remedy.cost, warnings: [] },
    },
  };
}

/** A change can put a Secret's value anywhere, such as in a name or a key. */
export function scrubbed(result: CheckResult, secrets: string[]): CheckResult {
  if (secrets.length === 0) return result;
  const scrub = (key: string, value: unknown): unknown =>
    typeof value === 'string' && !OWN_WORDS.test(key) ? withoutValues(value, secrets) : value;
  return JSON.parse(JSON.stringify(result), scrub) as CheckResult;
}

export function withoutHarmTexts(result: CheckResult): CheckResult {
  return { ...result, harms: result.harms?.map((harm) => ({ ...harm, text: WITHHELD })) };
}
