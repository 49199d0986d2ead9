import { AsyncLocalStorage } from 'node:async_hooks';
import { pathToFileURL } from 'node:url';
import { createContext, Script } from 'node:vm';
import { Problem } from '@tahini/problem';
import { underOutboundRules, untilAborted } from '@tahini/sdk';
import { problemOf } from './problems';

/** Well within a run's lease, so the other runs on the thread keep theirs. */
const BUSY_MS = 5000;

/** The plugin that a watch is kept on. */
export interface Watched {
  id: string;
  folder: string;
  /** Writes an error to the hub's log. */
  report(message: string): void;
}

export interface Limits {
  signal?: AbortSignal;
  timeoutMs?: number;
}

const current = new AsyncLocalStorage<Watch>();
/** By the spellings of their folders in a stack. */
const watched = new Map<string, Watched>();

const stackOf = (error: unknown): string => String((error as Error | undefined)?.stack);

/** Without this, Node ends the thread, and every run on it. The hub's own errors still do. */
function catchStray(error: unknown): void {
  const blamed = [...watched].find(([folder]) => stackOf(error).includes(folder))?.[1];
  const watch = current.getStore() ?? (blamed && new Watch(blamed));
  if (watch) return watch.failBy(error);
  process.off('uncaughtException', catchStray);
  process.nextTick(() => {
    throw error;
  });
}

function guardThread(): void {
  process.on('uncaughtException', catchStray);
  const exit = process.exit.bind(process);
  process.exit = (...code) => {
    const caller = stackOf(new Error());
    if ([...watched.keys()].some((folder) => caller.includes(folder)))
      throw new Error('It called process.exit().');
    return exit(...code);
  };
}

let interruptible: { script: Script; context: { work?: () => unknown } } | undefined;

/** Only a script can be given a time limit. It covers what `work` does before it first awaits. */
function unlessEndless<Result>(work: () => Result): Result {
  const { script, context } = (interruptible ??= { script: new Script('work()'), context: createContext() });
  context.work = work;
  try {
    return script.runInContext(context, { timeout: BUSY_MS, displayErrors: false }) as Result;
  } finally {
    context.work = undefined;
  }
}

/** One piece of work in a plugin, which may take many calls. Whatever goes wrong there fails it, and nothing else. */
export class Watch {
  private readonly failed = new AbortController();

  /** `log` is that of the work, and masks its secrets. */
  constructor(
    private readonly plugin: Watched,
    private readonly log?: (message: string) => void,
  ) {
    if (watched.size === 0) guardThread();
    watched.set(`${plugin.folder}/`, plugin).set(`${pathToFileURL(plugin.folder).href}/`, plugin);
  }

  /** Aborts when the work has failed, so that the plugin can stop what it still does. */
  signalWith(outer?: AbortSignal): AbortSignal {
    return outer ? AbortSignal.any([outer, this.failed.signal]) : this.failed.signal;
  }

  /** For a call that gives its result at once. */
  now<Result>(what: string, work: () => Result): Result {
    try {
      return current.run(this, () => unlessEndless(work));
    } catch (error) {
      if ((error as NodeJS.ErrnoException | undefined)?.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT')
        throw this.explain(what, error);
      throw this.giveUp(`kept its thread busy in ${what} for ${BUSY_MS / 1000} s`);
    }
  }

  /** Ends with the signal's reason if that aborts, whether or not the plugin heeds it. */
  async call<Result>(
    what: string,
    work: () => Promise<Result> | Result,
    limits: Limits = {},
  ): Promise<Result> {
    const { signal, timeoutMs } = limits;
    const timer =
      timeoutMs &&
      setTimeout(() => this.giveUp(`gave no answer in ${what} within ${timeoutMs / 1000} s`), timeoutMs);
    try {
      signal?.throwIfAborted();
      this.failed.signal.throwIfAborted();
      return await underOutboundRules(() => {
        const answer = untilAborted(Promise.resolve(this.now(what, work)), this.failed.signal);
        return signal ? untilAborted(answer, signal) : answer;
      });
    } catch (error) {
      signal?.throwIfAborted();
      throw this.explain(what, error);
    } finally {
      clearTimeout(timer);
    }
  }

  /** The work may be over, so the error is logged too. Its message may hold data, so the plugin's log gets only its place. */
  failBy(error: unknown): void {
    const { id, folder } = this.plugin;
    const what = 'a timer or a promise that nothing awaits';
    const { code, message } = problemOf(id, what, error);
    const frame = stackOf(error)
      .split('\n')
      .find((line) => /^\s+at /.test(line) && line.includes(`${folder}/`));
    const place = frame?.slice(frame.indexOf(folder) + folder.length + 1).replace(/\)$/, '');
    current.exit(() => {
      this.plugin.report(`The plugin "${id}" failed in ${what}${place ? `, at ${place}` : ''}.`);
      this.log?.(message);
      this.failed.abort(new Problem(code, { kind: 'unavailable', problem: message }));
    });
  }

  private explain(what: string, error: unknown): unknown {
    return (error as Error | undefined)?.name === 'SessionRefused'
      ? error
      : problemOf(this.plugin.id, what, error);
  }

  private giveUp(how: string): Problem {
    const problem = new Problem('plugin-timeout', {
      kind: 'unavailable',
      problem: `The plugin "${this.plugin.id}" ${how}.`,
    });
    this.plugin.report(problem.message);
    this.failed.abort(problem);
    return problem;
  }
}
