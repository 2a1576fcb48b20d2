import type { Check } from '#lib/store/db/generated/client.ts';
import { adviceOn, headline } from '#lib/workflows/checks/formats/words.ts';
import { erasesData, risksData } from '#lib/workflows/checks/losses.ts';
import { awaitsAcceptance, exitCodeOf } from '#lib/workflows/checks/report.ts';
import { isFixable, resultKey } from '#lib/workflows/checks/server/types.ts';
import type { Runtime } from '#lib/workflows/runtime/types.ts';
import type { CheckBody, CheckDetailBody } from '../schemas/check.ts';
import { severityOf } from './forecast.ts';

function summaryOf({ state, report, pullState }: Check): string {
  if (state === 'checking')
    return pullState === 'open' ? 'Asking the clusters.' : `It was ${pullState} before its check ended.`;
  const isElsewhere = state !== 'passed' && exitCodeOf(report) === 0;
  return isElsewhere ? 'It is held up by an owner outside your teams.' : headline(report);
}

export function presentCheck(check: Check): CheckBody {
  const { id, state, number, title, author, url, report } = check;
  return {
    id,
    state: state === 'checking' && check.pullState !== 'open' ? 'unjudged' : state,
    summary: summaryOf(check),
    risksData: report.results.some(risksData),
    awaitsAcceptance: report.results.some(awaitsAcceptance),
    repository: check.projectUrl,
    pullRequest: {
      number,
      title,
      author,
      url,
      state: check.pullState,
      head: check.headBranch,
      base: check.baseBranch,
      commit: check.headCommit,
    },
    checkedAt: check.checkedAt?.toISOString() ?? null,
  };
}

export function presentCheckDetail({ forges }: Runtime, check: Check): CheckDetailBody {
  const results = check.report.results.map((result) => {
    const { kind, namespace, name, cluster = null, owner = null, verdict, action, message } = result;
    const fields = result.fields.map(({ origin, ...field }) => {
      if (!origin) return { ...field, origin: null };
      const { repository, revision, file, line, commit } = origin;
      return {
        ...field,
        origin: {
          file,
          line,
          commit,
          fileUrl: forges.project(repository)?.fileUrl(revision, file, line) ?? null,
        },
      };
    });
    const told = {
      effect: result.effect ?? null,
      harms: (result.harms ?? []).map((harm) => ({
        text: harm.text,
        severity: severityOf(harm),
        acceptedBy: harm.acceptedBy ?? null,
      })),
      advice: adviceOn(result),
      risksData: risksData(result),
      erasesData: erasesData(result),
      fixable: isFixable(check, result),
    };
    return {
      key: resultKey(result),
      kind,
      namespace,
      name,
      cluster,
      owner,
      verdict,
      action,
      message,
      fields,
      ...told,
    };
  });
  return { ...presentCheck(check), results, errors: check.report.errors.map(({ message }) => message) };
}
