/** In MiB, of the whole request. */
export const REPORT_LIMIT = 4;

export type Outcome = 'success' | 'failure' | 'cancelled';

/** What the CI systems call each outcome, so that a job can pass its own status on. */
export const OUTCOME_WORDS: ReadonlyMap<string, Outcome> = new Map([
  ...['success', 'succeeded', 'successful', 'passed'].map((word) => [word, 'success'] as const),
  ...['failure', 'failed', 'error'].map((word) => [word, 'failure'] as const),
  ...['cancelled', 'canceled', 'aborted'].map((word) => [word, 'cancelled'] as const),
]);

type Given<Value> = Value | null | undefined;

export interface ReportSource {
  name: string;
  cluster?: Given<string>;
  repository?: Given<string>;
  path?: Given<string>;
  /** A commit, a branch or a tag. */
  revision?: Given<string>;
  branch?: Given<string>;
  namespace?: Given<string>;
  release?: Given<string>;
  values?: Given<string[]>;
}

export interface Report {
  text: string;
  outcome?: Given<Outcome>;
  source: ReportSource;
}
