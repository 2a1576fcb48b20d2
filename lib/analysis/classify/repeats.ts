import { UNKNOWN_CAUSE, type Failure, type Finding } from './types.ts';

/** Retries, and tools that print an error twice, repeat a failure, and not always with the same detail. */
export function mergeRepeats(failures: readonly Failure[]): Failure[] {
  const namespaces = new Map<string, string>();
  for (const { finding } of failures.toReversed()) {
    if (finding.namespace) namespaces.set(objectKey(finding), finding.namespace);
  }
  // Only some lines about an object give its namespace.
  const placed = failures.map(({ finding, ...failure }) => ({
    ...failure,
    finding: { ...finding, namespace: finding.namespace ?? namespaces.get(objectKey(finding)) ?? null },
  }));
  const byKey = Map.groupBy(placed, ({ cause, finding }) =>
    [
      cause,
      objectKey(finding),
      finding.namespace,
      // Without a name, only the fields tell two objects apart.
      finding.name ?? finding.reportedFields,
    ].join('\n'),
  );
  return withoutEchoes([...byKey.values()].flatMap(merge));
}

function objectKey({ kind, name }: Finding): string {
  return `${kind?.toLowerCase()}/${name}`;
}

function merge(repeats: Failure[]): Failure | [] {
  const [first] = repeats;
  if (!first) return [];
  const findings = repeats.map(({ finding }) => finding);
  const told = <Key extends keyof Finding>(key: Key): Finding[Key] =>
    (findings.find((finding) => finding[key] !== null) ?? first.finding)[key];
  const fields = [...new Set(findings.flatMap(({ reportedFields }) => reportedFields ?? []))];
  const finding = {
    ...first.finding,
    group: told('group'),
    reportedFields: fields.length > 0 ? fields : null,
    enforcedBy: told('enforcedBy'),
  };
  return { ...first, finding };
}

/** Drops a failure that only repeats, with less detail, what another one says. */
function withoutEchoes(failures: Failure[]): Failure[] {
  const explained = failures.filter(({ cause }) => cause !== UNKNOWN_CAUSE);
  const explainedNames = new Set(explained.map(({ finding }) => finding.name));
  const mostDetail = new Map<string, number>();
  for (const failure of explained.toSorted((a, b) => detailOf(a) - detailOf(b))) {
    const { cause, finding } = failure;
    for (const enforcer of [null, finding.enforcedBy]) {
      for (const field of [null, ...(finding.reportedFields ?? [])]) {
        mostDetail.set([cause, enforcer, field].join(), detailOf(failure));
      }
    }
  }
  return failures.filter((failure) => {
    const { cause, finding, text } = failure;
    if (cause === UNKNOWN_CAUSE) {
      // A heading that ends in a colon only leads to the failures below it.
      return !explainedNames.has(finding.name) && (explained.length === 0 || !text.endsWith(':'));
    }
    if (finding.name !== null) return true;
    return (finding.reportedFields ?? [null]).some(
      (field) => mostDetail.get([cause, finding.enforcedBy, field].join()) === detailOf(failure),
    );
  });
}

function detailOf({ finding: { name, kind, enforcedBy, reportedFields } }: Failure): number {
  return [name, name ?? kind, name ?? enforcedBy, name ?? reportedFields].filter(Boolean).length;
}
