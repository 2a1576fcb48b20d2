import type { DryRun, Refusal } from '#lib/clients/cluster/types.ts';
import type { Answer } from './types.ts';

const NO_RIGHT =
  /cannot (?:patch|create|update) resource|attempting to grant RBAC permissions not currently held/;
const MALFORMED =
  /^failed to (?:create typed patch object|convert new object|create manager for existing)|unable to find api field|cannot unmarshal|unrecognized type|illegal base64|quantities must match|unable to parse quantity|does not contain declared merge key|doesn't match \$setElementOrder/;
const WEBHOOK = /^admission webhook "[^"]*" denied the request/;
const POLICY = /ValidatingAdmissionPolicy '([^']+)'(?: with binding '[^']*')? denied request/;

/** Why the server never judged the object, as the next step; null if it did judge. */
export function whyNotJudged({ code, message }: Refusal): string | null {
  if (WEBHOOK.test(message) || POLICY.test(message) || MALFORMED.test(message)) return null;
  if (code === 401) return "Renew the kubeconfig's credentials.";
  if (code === 403 && NO_RIGHT.test(message)) return 'A dry-run needs the same rights as the real change.';
  if (code === 404 && message.startsWith('namespaces "'))
    return 'Create the namespace first, or name another.';
  if (code === 400 && message.endsWith('does not support dry run')) {
    return 'The webhook must declare sideEffects: None or NoneOnDryRun.';
  }
  if (/failed calling webhook|conversion webhook for/.test(message) && code >= 500) {
    return 'Restore the webhook, and try again.';
  }
  return [400, 403, 409, 413, 422].includes(code) ? null : 'Try again, or ask who runs the cluster.';
}

export function notJudged(refusal: Refusal): Answer | null {
  const { code, message } = refusal;
  const next = whyNotJudged(refusal);
  if (next === null) return null;
  const isOutage = code === 401 || code === 429 || code >= 500;
  return { judged: false, message: `${message}. ${next}`, code, ...(isOutage && { outage: true }) };
}

/** The request failed before validation: it cannot be decoded, is too large or holds a stale version. */
export function failedEarly(refusal: Refusal): boolean {
  return !fromAdmission(refusal) && (MALFORMED.test(refusal.message) || ![403, 422].includes(refusal.code));
}

export function policyOf({ message }: Refusal): string | undefined {
  return POLICY.exec(message)?.[1];
}

export function fromAdmission(refusal: Refusal): boolean {
  return WEBHOOK.test(refusal.message) || policyOf(refusal) !== undefined;
}

/** A denial, or a webhook that could not be asked. */
export function fromWebhookOrPolicy(refusal: Refusal): boolean {
  return fromAdmission(refusal) || /failed calling webhook|does not support dry run$/.test(refusal.message);
}

/** Built-in validation or a CRD's schema and rules. */
export function fromValidation(refusal: Refusal): boolean {
  return refusal.code === 422 && !fromAdmission(refusal);
}

/** Quotas and policies see only what has passed validation. */
export function afterValidation(refusal: Refusal): boolean {
  return policyOf(refusal) !== undefined || /(?:exceeded|failed) quota/.test(refusal.message);
}

/** What `refusal` complains of and `other` does not. */
export function complaintsBeyond(refusal: Refusal, other: Refusal | null): Refusal['causes'] {
  const known = new Set(other ? complaintsOf(other).map(keyOf) : []);
  return complaintsOf(refusal).filter((complaint) => !known.has(keyOf(complaint)));
}

function complaintsOf(refusal: Refusal): Refusal['causes'] {
  const listed = fromValidation(refusal) && refusal.causes.length > 0;
  return listed ? refusal.causes : [{ field: '', reason: refusal.reason, message: refusal.message }];
}

function keyOf({ field, message }: Refusal['causes'][number]): string {
  return `${field}: ${message}`;
}

/** Whether a dry-run create under the live object's name shows that the object is valid; null if it says nothing. */
export function passesAsNew(create: DryRun, update?: Refusal): boolean | null {
  if (create.accepted) return true;
  const { refusal } = create;
  // A webhook may give this reason too, for a duplicate of its own.
  if (refusal.reason === 'AlreadyExists' && !fromAdmission(refusal)) return true;
  if (whyNotJudged(refusal)) return null;
  if (fromValidation(refusal)) return /already allocated|range is full/.test(refusal.message) ? null : false;
  return failedEarly(refusal) || (update && complaintsBeyond(update, refusal).length === 0) ? false : null;
}
