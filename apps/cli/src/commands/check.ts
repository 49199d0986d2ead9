import { type Severity, summarise } from '@tahini/config';
import { describe } from '@tahini/problem';
import { SecretRow } from '@tahini/store';
import { checkProject, type CheckReport } from '@tahini/verify';
import { findPlugins } from '../hub/load-plugins';
import { requireDatabase, withStore } from '../hub/open-store';
import { counted } from '../messages';
import { writeOutput } from '../output';

export interface CheckOptions {
  profile?: string;
  whitelist?: string;
  dataDir?: string;
  json?: boolean;
  strict?: boolean;
}

const countOf = ({ findings }: CheckReport, wanted: Severity): number =>
  findings.filter(({ severity }) => severity === wanted).length;

function secretsOf(dataDir: string): Promise<SecretRow[]> {
  requireDatabase(dataDir);
  return withStore(dataDir, (store) =>
    store.orm.manager.find(SecretRow, { select: { systemId: true, name: true } }),
  );
}

function asText(report: CheckReport): string {
  const { findings, pipes, runnablePipes, systems } = report;
  return [
    ...findings.map((finding) => `${finding.severity}: ${describe(finding)}`),
    `${runnablePipes.toLocaleString('en')} of ${counted(pipes, 'pipe')} can run, with ${counted(systems, 'system')}.`,
    `${counted(countOf(report, 'error'), 'error')}, ${countOf(report, 'unsupported')} unsupported, ${counted(countOf(report, 'warning'), 'warning')}`,
  ].join('\n');
}

function asJson({ findings }: CheckReport): string {
  const rows = findings.map((finding) => {
    const { file, line = 1, column = 1, path, severity, code, message } = summarise(finding);
    return { file, line, column, id: finding.id ?? null, path, severity, code, message };
  });
  return JSON.stringify(rows, null, 2);
}

export async function check(
  folder: string,
  { dataDir, json, strict, ...choice }: CheckOptions,
): Promise<void> {
  const secrets = dataDir === undefined ? undefined : await secretsOf(dataDir);
  const report = await checkProject(folder, { ...choice, secrets, plugins: await findPlugins(folder) });
  await writeOutput([`${(json ? asJson : asText)(report)}\n`]);
  if (countOf(report, 'error') > 0 || (strict && countOf(report, 'unsupported') > 0)) process.exitCode = 1;
}
