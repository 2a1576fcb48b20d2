import packageJson from '#package.json' with { type: 'json' };
import type { CheckReport } from '../report.ts';
import { annotationsOf, RULES } from './annotations.ts';

/** SARIF 2.1.0. What has no line is a result without a location. */
export function formatSarif(report: CheckReport): string {
  const rules = Object.entries(RULES).map(([id, text]) => ({ id, shortDescription: { text } }));
  const results = annotationsOf(report).map(({ rule, level, message, file, line }) => {
    const artifactLocation = { uri: file?.split('/').map(encodeURIComponent).join('/') };
    return {
      ruleId: rule,
      level,
      // Square brackets would make a link.
      message: { text: message.replaceAll('](', '] (') },
      locations: file ? [{ physicalLocation: { artifactLocation, region: { startLine: line ?? 1 } } }] : [],
    };
  });
  const run = {
    tool: { driver: { name: 'Thaw', version: packageJson.version, rules } },
    invocations: [{ executionSuccessful: report.errors.length === 0 }],
    results,
  };
  const $schema = 'https://json.schemastore.org/sarif-2.1.0.json';
  return `${JSON.stringify({ $schema, version: '2.1.0', runs: [run] }, null, 2)}\n`;
}
