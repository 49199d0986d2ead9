import { type Catalog, type Pipe, readProject } from '@tahini/config';
import {
  describeCounts,
  Hub,
  loadProject,
  type PipeResult,
  readRetention,
  refuseOwned,
  refuseUnpumped,
  runNow,
  runUntilSettled,
  runUpkeep,
} from '@tahini/engine';
import { COMMAND_CALLER_ID } from '@tahini/keys';
import { isPumpDisabled, type NewLogEntry } from '@tahini/store';
import { loadHubKey } from '../hub/hub-key';
import { loadPlugins } from '../hub/load-plugins';
import { withStore } from '../hub/open-store';
import { say, sayFindings } from '../messages';
import { CLEAR_LINE, startProgress } from '../progress';
import { stopSignal } from '../stop-signal';
import { lineOf } from './run-line';
import { runRunset } from './run-runset';

export interface RunOptions {
  dataDir: string;
  pipe?: string[];
  rescan?: string[];
  runset?: string;
  workingSet?: string;
  dryRun?: boolean;
  resume?: boolean;
  profile?: string;
  confirmDeletes?: boolean;
}

/** On a terminal the progress line tells how far a run has come, and this must not run into it. */
function onLog({ kind, path, pipeId, message }: NewLogEntry): void {
  const { isTTY } = process.stderr;
  if (!isTTY || kind === 'error' || path.endsWith('/source'))
    say(`${isTTY ? CLEAR_LINE : ''}${pipeId ?? path}: ${message}`);
}

function refuseAlone(catalog: Catalog, pipe: Pipe): void {
  refuseUnpumped(pipe);
  refuseOwned(catalog, pipe);
}

async function choose(hub: Hub, catalog: Catalog, own: Pipe[], named: string[] | undefined): Promise<Pipe[]> {
  if (named) {
    const pipes = named.map((id) => catalog.pipe(id));
    pipes.forEach((pipe) => refuseAlone(catalog, pipe));
    return pipes;
  }
  const chosen: Pipe[] = [];
  for (const pipe of own) {
    const isDisabled = await isPumpDisabled(hub.store, pipe.id);
    const reason =
      pipe.role !== 'pump' ? `a ${pipe.role}` : pipe.pump.mode === 'off' ? 'off' : isDisabled && 'disabled';
    const [owner] = catalog.ownersOf(pipe.id);
    if (owner) console.log(`skip ${pipe.id}: it runs only with --runset ${owner.id}`);
    else if (reason) console.log(`skip ${pipe.id}: it is ${reason}`);
    else chosen.push(pipe);
  }
  return chosen;
}

function runShown(
  hub: Hub,
  { id }: Pipe,
  { confirmDeletes: confirmsDeletes = false, rescan = [] }: RunOptions,
  signal: AbortSignal,
): Promise<PipeResult> {
  const progress = startProgress();
  return runNow(hub, {
    signal,
    request: {
      pipeId: id,
      trigger: 'manual',
      startedBy: COMMAND_CALLER_ID,
      confirmsDeletes,
      isRescan: rescan.includes(id),
    },
    onProgress: (counts) => progress.update(`${id}: ${describeCounts(counts)}`),
    onBusy: () => say(`Waiting for another run of "${id}" to end.`),
  }).finally(() => progress.clear());
}

export async function run(folder: string, options: RunOptions): Promise<void> {
  const { dataDir } = options;
  const signal = stopSignal();
  const retention = readRetention();
  const project = await readProject(folder, options.profile);
  await withStore(dataDir, async (store) => {
    const plugins = await loadPlugins(folder);
    const hub = new Hub({ store, key: await loadHubKey(dataDir), dataDir, onLog, plugins });
    const catalog = await loadProject(hub, project, say);
    sayFindings(catalog);
    if (options.runset !== undefined) {
      await runRunset(hub, options.runset, options, signal);
      return runUpkeep(hub, { signal, retention });
    }
    const own = project.documents.flatMap(({ kind, id }) => (kind === 'pipe' && catalog.pipes.get(id)) || []);
    const rescanned = (options.rescan ?? []).map((id) => catalog.pipe(id));
    rescanned.forEach((pipe) => refuseAlone(catalog, pipe));
    const pipes = [...(await choose(hub, catalog, own, options.pipe)), ...rescanned];
    await runUntilSettled(hub, catalog, pipes, {
      signal,
      run: (pipe) => runShown(hub, pipe, options, signal),
      onSettled(pipe, result) {
        console.log(lineOf(pipe.id, result));
        if (result.error !== undefined) process.exitCode = 1;
      },
    });
    await runUpkeep(hub, { signal, retention });
  });
}
