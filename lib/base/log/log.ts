import { pino } from 'pino';
import { messageOf, Problem } from '#lib/base/errors/problem.ts';
import { redact } from '#lib/base/redact/redact.ts';
import { redactText } from '#lib/base/redact/text.ts';

/** JSON lines, redacted. Pass a failure as `error`: only its text is written, never its request or cause. */
export const log = pino({
  level: process.env.THAW_LOG_LEVEL || 'info',
  timestamp: pino.stdTimeFunctions.isoTime,
  formatters: { level: (level) => ({ level }) },
  hooks: {
    logMethod(args, write) {
      write.apply(this, redact(args.map(withErrorAsText)) as unknown[] as typeof args);
    },
  },
});

function withErrorAsText(entry: unknown): unknown {
  if (entry instanceof Error) return withErrorAsText({ error: entry });
  if (typeof entry !== 'object' || entry === null || !('error' in entry)) return entry;
  const { error } = entry;
  const isUnexpected = error instanceof Error && !(error instanceof Problem);
  return { ...entry, error: isUnexpected ? String(error.stack) : messageOf(error) };
}

/** What to tell a user of a failure. One that is Thaw's own fault is logged, and shown without its details. */
export function explainFailure(error: unknown): string {
  if (error instanceof Problem) return redactText(error.message);
  log.error({ error }, 'Unexpected failure');
  return "Thaw met an unexpected error. Try again; if it stays, Thaw's log has the details.";
}
