import type { OperatorWording } from '#lib/base/config/sections/classify.ts';

/** `controller`: the cluster took the change, and an operator then refused to carry it out. */
export type Enforcer = 'apiserver' | 'cel' | 'webhook' | 'policy' | 'controller';

/** One rejected object, as a message tells it. What the text does not say is null. */
export interface Finding {
  kind: string | null;
  group: string | null;
  name: string | null;
  namespace: string | null;
  reportedFields: string[] | null;
  enforcedBy: Enforcer | null;
}

export interface Classification {
  /** `immutable-field`, the slug of a look-alike, or `unknown`. */
  cause: string;
  /** One line on what the cause means and what to do. */
  hint: string;
  findings: Finding[];
}

/** The part of a message that is about one object and one cause. */
export interface Failure {
  cause: string;
  hint: string;
  /** `reportedFields` holds only the fields of this cause. Every key is null when the text names no object. */
  finding: Finding;
  /** Cleaned of log escaping, and not redacted. */
  text: string;
}

export interface ClassifyOptions {
  /** The operator's own wordings: `settings.classify.wordings`. */
  wordings?: readonly OperatorWording[];
}

export const UNKNOWN_CAUSE = 'unknown';
