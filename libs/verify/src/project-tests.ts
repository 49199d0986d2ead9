import { readdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import pLimit from 'p-limit';
import {
  type Catalog,
  CONFIG_FOLDERS,
  filesUnder,
  type Finding,
  OVERRIDES_FILE,
  type Pipe,
  type ProjectChoice,
  readProject,
  scanProject,
} from '@tahini/config';
import { describe, messageOf } from '@tahini/problem';
import type { Plugins } from '@tahini/plugins';
import type { Store } from '@tahini/store';
import { CONCURRENCY, type Inputs, PipeRuns } from './pipe-runs';
import { defaultSpec, readSpecs, type Spec, type SpecFile } from './spec';
import { findTestData, isOutputPipe, lacksTest, misdirection, stampOf, strayTestData } from './suite';
import { readsOutside, sourceFileOf, TestHub, USE_CONDITIONAL } from './test-hub';
import { differences, updateExpected, writeIfChanged } from './verdict';

export interface TestOptions extends ProjectChoice {
  /** Only the tests of these pipes, and the pipes that those depend on. */
  pipes?: readonly string[];
  update?: boolean;
  plugins?: Plugins;
  secrets?: ReadonlyMap<string, string>;
  signal: AbortSignal;
  say: (message: string) => void;
  onProgress?: (text: string) => void;
}

export interface TestResult {
  name: string;
  status: 'passed' | 'failed' | 'skipped';
  /** Why it failed. */
  details: string[];
  seconds: number;
  /** Nothing that it depends on has changed since the last pass, whose result this is. */
  isReused?: boolean;
}

const failed = (name: string, ...details: string[]): TestResult => ({
  name,
  status: 'failed',
  details,
  seconds: 0,
});
const sourceFilesOf = ({ pipes }: Catalog): string[] =>
  [...pipes.values()].flatMap((pipe) => sourceFileOf(pipe) ?? []);
function outputPipe(catalog: Catalog, id: string): Pipe {
  const pipe = catalog.pipe(id);
  const wrong = misdirection(defaultSpec(id), catalog);
  if (wrong) throw wrong;
  return pipe;
}

const isError = ({ severity }: Finding): boolean => severity === 'error';

/** The tests of one project, on a database that is theirs alone. Each pass does only what has changed since the last. */
export class ProjectTests {
  private readonly hub: TestHub;
  private readonly runs: PipeRuns;
  private results = new Map<string, TestResult>();
  private sourceFiles?: string[];

  constructor(
    store: Store,
    private readonly folder: string,
    private readonly options: TestOptions,
  ) {
    this.hub = new TestHub(store, options.plugins);
    this.runs = new PipeRuns(this.hub, options.signal);
  }

  /** Changes when a file that the tests read does. */
  async stamp(): Promise<string> {
    const { folder, options } = this;
    this.sourceFiles ??= sourceFilesOf(this.hub.load(await scanProject(folder, options)));
    const inside = [...CONFIG_FOLDERS, 'testdata', 'expected'].map((name) => filesUnder(folder, name, ''));
    const atTop = (await readdir(folder)).filter((file) => /(\.conf|-env)\.json$/.test(file));
    const files = [OVERRIDES_FILE, ...atTop, ...(await Promise.all(inside)).flat(), ...this.sourceFiles];
    return stampOf(folder, options.whitelist === undefined ? files : [...files, resolve(options.whitelist)]);
  }

  async pass(): Promise<TestResult[]> {
    const { profile, whitelist, secrets = new Map<string, string>(), say, onProgress } = this.options;
    const project = await readProject(this.folder, profile, whitelist);
    const catalog = this.hub.load(project);
    this.hub.vault.given = secrets;
    this.hub.vault.madeUp.clear();
    const inputs = { folder: project.folder, catalog, testData: await findTestData(project.folder) };
    if (whitelist === undefined)
      for (const stray of strayTestData(inputs.testData, catalog)) say(`warning: ${stray.message}`);

    const named = this.options.pipes?.map((id) => outputPipe(catalog, id));
    const pipes = [...(named ? catalog.graph.upstreamOf(named) : catalog.pipes.values())];
    const outputs = (named ?? pipes).filter(isOutputPipe);
    const specFiles = await this.chooseSpecs(inputs, named, outputs);
    this.sourceFiles = sourceFilesOf(catalog);
    const affected = await this.runs.update(pipes, inputs, (done, all) =>
      onProgress?.(`Ran ${done} of ${all} pipes`),
    );

    const specs = specFiles.flatMap(({ spec }) => spec ?? []);
    const needed = catalog.graph.upstreamOf(
      specs.flatMap(({ pipe, ignore }) => (!ignore && catalog.pipes.get(pipe)) || []),
    );
    this.remarkOn(affected, needed);
    if (specFiles.length === 0)
      say('warning: There are no tests in expected/. "tahini test --update" makes them.');
    const untested = specFiles.length === 0 ? [] : this.untested(outputs, specFiles);
    const judged = await this.judgeAll(specFiles, inputs);
    for (const name of this.hub.vault.madeUp)
      say(`note: The secret "${name}" had a made-up value. To give the real one, use --secrets.`);
    return [
      ...judged,
      ...untested.map((pipe) => failed(pipe.id, lacksTest(pipe).message)),
      ...this.otherFailures(catalog, new Set(pipes), needed),
    ];
  }

  private untested(outputs: Pipe[], specFiles: SpecFile[]): Pipe[] {
    const tested = new Set(specFiles.map(({ name, spec }) => spec?.pipe ?? name));
    return outputs.filter(({ id }) => !tested.has(id));
  }

  /** An update also removes the tests of pipes that are gone, and adds those that are missing. */
  private async chooseSpecs(
    { folder, catalog }: Inputs,
    named: Pipe[] | undefined,
    outputs: Pipe[],
  ): Promise<SpecFile[]> {
    const { whitelist, update, say } = this.options;
    const all = await readSpecs(folder);
    const chosen: SpecFile[] = [];
    for (const each of all) {
      const pipe = catalog.pipes.get(each.spec?.pipe ?? each.name);
      if (named ? !named.includes(pipe!) : whitelist !== undefined && !pipe) continue;
      if (update && each.spec && !pipe) {
        await rm(join(folder, each.spec.specFile));
        say(`Removed ${each.spec.specFile}, since there is no pipe "${each.spec.pipe}".`);
      } else chosen.push(each);
    }
    for (const { id } of update ? this.untested(outputs, chosen) : []) {
      // A test of another pipe may have the name.
      if (chosen.some(({ name }) => name === id) || (named && all.some(({ name }) => name === id))) continue;
      const spec = defaultSpec(id);
      await writeIfChanged(join(folder, spec.specFile), Buffer.from('{}\n'));
      say(`Added ${spec.specFile}.`);
      chosen.push({ name: id, spec, findings: [] });
    }
    return chosen;
  }

  private remarkOn(pipes: Pipe[], needed: Set<Pipe>): void {
    for (const pipe of pipes) {
      const trouble = this.runs.troubles.get(pipe.id);
      if (trouble?.kind === 'remark' && needed.has(pipe))
        this.options.say(`warning: Tests depend on the pipe "${pipe.id}". ${trouble.message}`);
      else if (trouble && trouble.kind !== 'fault' && !needed.has(pipe))
        this.options.say(`note: No test depends on the pipe "${pipe.id}". ${trouble.message}`);
    }
  }

  /** What is wrong where no test shows it. A hub would refuse a project with an error in a config. */
  private *otherFailures(catalog: Catalog, pipes: Set<Pipe>, needed: Set<Pipe>): Generator<TestResult> {
    for (const document of catalog.contents.documents) {
      const pipe = document.kind === 'pipe' ? catalog.pipe(document.id) : undefined;
      const trouble = pipe && this.runs.troubles.get(pipe.id);
      if (pipe && (!pipes.has(pipe) || (needed.has(pipe) && trouble && trouble.kind !== 'remark'))) continue;
      const errors = catalog
        .findingsOf(document)
        // A whitelist often leaves the systems out.
        .filter((each) => isError(each) && (each.code !== 'unknown-system' || !this.options.whitelist));
      const details =
        errors.length === 0 && trouble?.kind === 'fault' ? [trouble.message] : errors.map(describe);
      if (details.length > 0) yield failed(document.file!, ...details);
    }
  }

  private async judgeAll(specFiles: SpecFile[], inputs: Inputs): Promise<TestResult[]> {
    const [earlier, limit] = [this.results, pLimit(CONCURRENCY)];
    this.results = new Map();
    const judge = async ({ name, spec, findings }: SpecFile): Promise<TestResult> => {
      if (!spec) return failed(name, ...findings.map(describe));
      const stamp = JSON.stringify([
        spec,
        this.runs.stampOf(spec.pipe),
        await stampOf(inputs.folder, [spec.file]),
      ]);
      const known = earlier.get(stamp);
      for (const finding of known ? [] : findings) this.options.say(`warning: ${describe(finding)}`);
      const result = known ? { ...known, isReused: true } : await this.judge(spec, inputs);
      this.results.set(stamp, result);
      this.options.onProgress?.(`Compared ${this.results.size} of ${specFiles.length} outputs`);
      return result;
    };
    const results = await Promise.all(specFiles.map((each) => limit(judge, each)));
    this.options.signal.throwIfAborted();
    return results;
  }

  private async judge(spec: Spec, inputs: Inputs): Promise<TestResult> {
    const { name } = spec;
    const wrong = misdirection(spec, inputs.catalog);
    if (wrong) return failed(name, wrong.message);
    if (spec.ignore) return { name, status: 'skipped', details: [], seconds: 0 };
    const startedAt = performance.now();
    const details = await this.examine(spec, inputs).catch((error: unknown) => [messageOf(error)]);
    return {
      name,
      status: details.length > 0 ? 'failed' : 'passed',
      details,
      seconds: (performance.now() - startedAt) / 1000,
    };
  }

  private async examine(spec: Spec, { folder, catalog }: Inputs): Promise<string[]> {
    const { signal, update, say } = this.options;
    signal.throwIfAborted();
    const pipe = catalog.pipe(spec.pipe);
    if (readsOutside(catalog.withoutSink(pipe)))
      return [`The pipe's source is outside, where a test never reads. ${USE_CONDITIONAL}`];
    const troubles = [...catalog.graph.upstreamOf([pipe])].flatMap(({ id }) => {
      const trouble = this.runs.troubles.get(id);
      return trouble
        ? { kind: trouble.kind, line: `It depends on the pipe "${id}": ${trouble.message}` }
        : [];
    });
    const blocking = troubles.filter(({ kind }) => kind !== 'remark');
    if (blocking.length > 0) return blocking.map(({ line }) => line);

    const subject = { hub: this.hub, folder, spec, signal };
    if (update) {
      if (await updateExpected(subject)) say(`Wrote ${spec.file}.`);
      return [];
    }
    const lines = await differences(subject);
    return lines.length > 0 ? [...lines, ...troubles.map(({ line }) => line)] : [];
  }
}
