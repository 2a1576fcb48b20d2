import type { CheckHarm, CheckReport, CheckResult } from './report.ts';

export type Loss = CheckHarm & { lossId: string };

/** The harms that would erase data for certain. */
export function lossesOf(...results: CheckResult[]): Loss[] {
  return results.flatMap(({ harms = [] }) => harms.filter((harm): harm is Loss => harm.lossId !== undefined));
}

export function erasesData(result: CheckResult): boolean {
  return lossesOf(result).length > 0;
}

export function risksData({ remedy, harms = [] }: CheckResult): boolean {
  return (remedy !== undefined && remedy.cost.dataLoss !== 'none') || harms.some(({ dataLoss }) => dataLoss);
}

/** What erases data, then what may lose some, then the rest in its own order. */
export function lossFirst(results: readonly CheckResult[]): CheckResult[] {
  const rank = (result: CheckResult): number => Number(erasesData(result)) + Number(risksData(result));
  return results.toSorted((a, b) => rank(b) - rank(a));
}

/** Marks each loss with whoever has accepted it. */
export function withAcceptances(
  report: CheckReport,
  acceptorOf: (lossId: string) => string | undefined,
): CheckReport {
  const results = report.results.map((result) => ({
    ...result,
    harms: result.harms?.map((harm) =>
      harm.lossId ? { ...harm, acceptedBy: acceptorOf(harm.lossId) } : harm,
    ),
  }));
  return { ...report, results };
}
