import { finished } from 'node:stream/promises';
import ky from 'ky';
import { z } from 'zod';
import { messageOf, Problem } from '#lib/base/errors/problem.ts';
import { withoutCredentials } from '#lib/base/redact/text.ts';
import { type ReceiptBody, receiptSchema } from '#lib/server/api/schemas/report.ts';
import { OUTCOME_WORDS, REPORT_LIMIT, type ReportSource } from '#lib/workflows/reports/types.ts';
import { readInput, STANDARD_INPUT } from './input.ts';

export type ReportFlags = ReportSource & { url: string; outcome?: string; json?: boolean };

const refusalSchema = z.object({ detail: z.string() });

const NO_INCIDENTS = {
  success: 'Reported a success. The pipeline had no open incident.',
  failure: 'Reported a failure.',
  undecided: 'The log shows no failure, so nothing changed. To resolve incidents, pass --outcome success.',
};

export async function report(
  file = STANDARD_INPUT,
  { url, outcome, json, ...source }: ReportFlags,
): Promise<void> {
  const base = withoutCredentials(url).replace(/\/+$/, '');
  if (!/^https?:$/.test(URL.parse(base)?.protocol ?? ''))
    throw new Problem('invalid', '--url must be an address such as https://thaw.example.com.');
  const isSuccess = OUTCOME_WORDS.get(outcome?.toLowerCase() ?? '') === 'success';
  const text = isSuccess ? await discard(file) : await readInput(file, REPORT_LIMIT);
  const receipt = await send(base, { text, outcome, source });
  const lines = receipt.incidents.map(
    ({ id, status, summary }) => `${status}: ${summary}\n  ${base}/incidents/${id}`,
  );
  console.log(json ? JSON.stringify(receipt) : lines.join('\n') || NO_INCIDENTS[receipt.outcome]);
}

/** A success needs no log, but the program that writes one must not meet a closed pipe. */
async function discard(file: string): Promise<string> {
  if (file === STANDARD_INPUT && !process.stdin.isTTY)
    await finished(process.stdin.resume(), { writable: false });
  return '';
}

async function send(base: string, json: object): Promise<ReceiptBody> {
  const token = (process.env.THAW_TOKEN || process.env.THAW_ADMIN_TOKEN)?.trim();
  // A header's own error would quote the token.
  if (token && !/^[ -~]+$/.test(token))
    throw new Problem('invalid', 'The token is not one line of ASCII. Check THAW_TOKEN.');
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const response = await ky
    .post(`${base}/api/v1/reports`, {
      json,
      headers,
      timeout: 60_000,
      throwHttpErrors: false,
      redirect: 'manual',
    })
    .catch((error: unknown) => {
      throw new Problem('unavailable', `${base} did not answer. Check --url. ${messageOf(error)}`);
    });
  if (response.status === 401)
    throw new Problem(
      'unauthenticated',
      'Thaw did not accept the token. Set THAW_TOKEN to one with the role operator.',
    );
  const body: unknown = await response.json().catch(() => null);
  const receipt = receiptSchema.safeParse(body).data;
  if (receipt) return receipt;
  const detail = refusalSchema.safeParse(body).data?.detail;
  throw new Problem(
    'invalid',
    detail ?? `${base} answered ${response.status}, and not as Thaw does. Check --url.`,
  );
}
