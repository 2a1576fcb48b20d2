import type { Json } from './json.ts';
import type { Path } from './path.ts';

/** One leaf that differs between the cluster and Git. Null stands for an absent value. */
export interface Field {
  /** As `formatPath` spells it. */
  path: string;
  live: Json;
  desired: Json;
}

/** Puts `value` at `path`; without a value, removes what is there. */
export interface Assignment {
  path: Path;
  value?: Json;
}

export const IMMUTABLE_FIELD = 'immutable-field';
