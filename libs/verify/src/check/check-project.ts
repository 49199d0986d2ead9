import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Catalog, type Finding, type Pipe, type ProjectChoice, reportOn, scanProject } from '@tahini/config';
import { WHOLE_HUB } from '@tahini/engine';
import { type PluginFailure, Plugins } from '@tahini/plugins';
import type { Problem } from '@tahini/problem';
import { readSpecs } from '../spec';
import { findTestData, lacksExpected, misdirection, strayTestData } from '../suite';
import { sourceFileOf } from '../test-hub';
import { checkDefaults } from './defaults';
import { checkSecrets } from './secrets';

export interface CheckOptions extends ProjectChoice {
  /** Those of the hub that the project is meant for. */
  secrets?: readonly { systemId: string; name: string }[];
  plugins?: Plugins;
}

export interface CheckReport {
  /** In the order of their files and lines. `id` is that of the config, if the file has one. */
  findings: (Finding & { id?: string })[];
  pipes: number;
  runnablePipes: number;
  systems: number;
}

const warningOf = ({ code, problem, remedy, at }: Problem, file = at?.file): Finding => ({
  severity: 'warning',
  code,
  problem,
  remedy,
  at: { file, line: 1, column: 1 },
});

const errorOf = ({ name, folder, message }: PluginFailure, project: string): Finding => ({
  severity: 'error',
  code: 'plugin-not-loaded',
  problem: `The plugin "${name}" is not loaded. ${message}`,
  at: { file: folder ? relative(project, join(folder, 'package.json')) : name, line: 1, column: 1 },
});

function checkSourceFile(pipe: Pipe, folder: string): Finding[] {
  const [report, file] = [reportOn(pipe.document), sourceFileOf(pipe)];
  if (file !== undefined && !existsSync(join(folder, file))) {
    const remedy = 'Give a path from the project folder, or a "system".';
    report
      .at(...pipe.plan!.source.path, 'url')
      .add('warning', 'no-file', `The project has no file "${file}".`, remedy);
  }
  return report.findings;
}

/** Only warnings, since a hub runs the project whatever its tests are like. */
async function checkTests(folder: string, catalog: Catalog): Promise<Finding[]> {
  const ofSpecs = (await readSpecs(folder)).flatMap(({ spec, findings }) => {
    const isMissing = spec && !spec.ignore && !existsSync(join(folder, spec.file));
    const problem = spec && (misdirection(spec, catalog) ?? (isMissing ? lacksExpected(spec) : undefined));
    const own = findings.map((finding): Finding => ({ ...finding, severity: 'warning' }));
    return problem ? [...own, warningOf(problem, spec.specFile)] : own;
  });
  const strays = strayTestData(await findTestData(folder), catalog);
  return [...ofSpecs, ...Array.from(strays, (problem) => warningOf(problem))];
}

/** All that can be said of a project without running it. */
export async function checkProject(path: string, options: CheckOptions = {}): Promise<CheckReport> {
  const project = await scanProject(path, options);
  const { plugins = new Plugins() } = options;
  const catalog = new Catalog(project, plugins.connectors);
  const [pipes, systems] = [[...catalog.pipes.values()], [...catalog.systems.values()]];
  const { secrets } = options;
  const isSetFor = (systemIds: readonly string[]): ((name: string) => boolean) | undefined =>
    secrets &&
    ((wanted) =>
      secrets.some(({ systemId, name }) => name === wanted && [WHOLE_HUB, ...systemIds].includes(systemId)));

  // With configs left out, a test would seem to name a pipe that is not there.
  const isWhole = options.whitelist === undefined && project.findings.length === 0;
  const findings = [
    ...project.findings,
    ...plugins.failures.map((failure) => errorOf(failure, project.folder)),
    ...project.documents.flatMap((document) => catalog.findingsOf(document)),
    ...pipes.flatMap((pipe) => [
      ...checkSecrets(pipe, isSetFor(pipe.systemIds)),
      ...checkSourceFile(pipe, project.folder),
    ]),
    ...systems.flatMap((system) => checkSecrets(system, isSetFor([system.id]))),
    ...checkDefaults(catalog),
    ...(isWhole ? await checkTests(project.folder, catalog) : []),
  ];
  const idAt = ({ file, line = 1 }: Finding['at']): string | undefined =>
    project.documents.findLast((document) => document.file === file && (document.firstLine ?? 1) <= line)?.id;
  return {
    findings: findings
      .map((finding) => ({ ...finding, id: idAt(finding.at) }))
      .sort(
        ({ at: a }, { at: b }) =>
          (a.file ?? '').localeCompare(b.file ?? '', 'en') || (a.line ?? 0) - (b.line ?? 0),
      ),
    pipes: pipes.length,
    runnablePipes: pipes.filter((pipe) => catalog.canRun(pipe)).length,
    systems: systems.length,
  };
}
