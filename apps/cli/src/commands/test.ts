import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseVariables, readProject, readTextFile, scanProject } from '@tahini/config';
import { createScratchDatabase, type ScratchDatabase, startScratchPostgres } from '@tahini/launcher';
import { messageOf, Problem } from '@tahini/problem';
import { Store } from '@tahini/store';
import { countOf, junitReport, ProjectTests, type TestResult } from '@tahini/verify';
import { loadPlugins } from '../hub/load-plugins';
import { say } from '../messages';
import { startProgress } from '../progress';
import { stopSignal } from '../stop-signal';

const WATCH_POLL_MS = 400;
const CONNECTIONS = 20;
const WORDS = { passed: 'ok', failed: 'FAIL', skipped: 'skip' };

export interface TestOptions {
  profile?: string;
  whitelist?: string;
  pipe?: string[];
  secrets?: string;
  update?: boolean;
  junit?: string;
  watch?: boolean;
  postgres?: string;
}

async function readSecrets(file: string): Promise<Map<string, string>> {
  const values = parseVariables({ file, text: await readTextFile(file, file) });
  return new Map(
    Array.from(values, ([name, json]) => [name, json.startsWith('"') ? (JSON.parse(json) as string) : json]),
  );
}

function openDatabase(server: string | undefined): Promise<ScratchDatabase> {
  if (server === undefined) return startScratchPostgres(say);
  return createScratchDatabase(server).catch((error: unknown) => {
    throw new Problem('no-scratch-database', {
      problem: `Could not make a database on the server that --postgres names: ${messageOf(error)}.`,
      remedy: 'Give the URL of a role that may create databases, or leave the option out.',
    });
  });
}

function print(results: readonly TestResult[]): void {
  for (const { name, status, details, isReused } of results) {
    if (isReused && status !== 'failed') continue;
    console.log([`${WORDS[status]} ${name}`, ...details.map((line) => `    ${line}`)].join('\n'));
  }
  console.log(`${countOf(results, 'passed')} passed, ${countOf(results, 'failed')} failed`);
}

/** Polling sees every way in which editors and Git replace files, on any file system. */
async function watch(tests: ProjectTests, pass: () => Promise<void>, signal: AbortSignal): Promise<void> {
  const stamp = (): Promise<string> => tests.stamp().catch(messageOf);
  for (let tested: string | undefined; !signal.aborted;) {
    const current = await stamp();
    if (current !== tested) {
      tested = current;
      await pass().catch((error: unknown) => {
        if (!signal.aborted) say(messageOf(error));
        process.exitCode = 1;
      });
      if (!signal.aborted) say('Waiting for a change. Ctrl-C ends.');
    }
    await sleep(WATCH_POLL_MS, undefined, { signal }).catch(() => undefined);
  }
}

export async function test(folder: string, options: TestOptions): Promise<void> {
  const { profile, whitelist, update, junit } = options;
  const signal = stopSignal();
  // A wrong folder is told of at once, with no server started for it.
  await (options.watch ? scanProject(folder, options) : readProject(folder, profile, whitelist));
  const secrets = options.secrets === undefined ? undefined : await readSecrets(options.secrets);
  const plugins = await loadPlugins(folder);
  await using database = await openDatabase(options.postgres);
  const store = await Store.open(database.url, { connections: CONNECTIONS });
  const progress = startProgress();
  const tests = new ProjectTests(store, folder, {
    profile,
    whitelist,
    update,
    secrets,
    signal,
    plugins,
    pipes: options.pipe,
    say: (message) => (progress.clear(), say(message)),
    onProgress: (text) => progress.update(text),
  });
  const pass = async (): Promise<void> => {
    const startedAt = performance.now();
    const results = await tests.pass().finally(() => progress.clear());
    print(results);
    process.exitCode = countOf(results, 'failed') > 0 ? 1 : 0;
    if (junit === undefined) return;
    await mkdir(dirname(junit), { recursive: true });
    await writeFile(
      junit,
      junitReport(basename(resolve(folder)), results, (performance.now() - startedAt) / 1000),
    );
  };
  await (options.watch ? watch(tests, pass, signal) : pass()).finally(() => store.close());
}
