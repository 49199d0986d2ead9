import { AsyncLocalStorage } from 'node:async_hooks';
import { pathToFileURL } from 'node:url';
import { messageOf, Problem, type ProblemKind } from '@tahini/problem';
import { untilAborted, z } from '@tahini/sdk';

/** The plugin that a watch is kept on. */
export interface Watched {
  id: string;
  folder: string;
  /** Hears of an error that came when no work was waiting for the plugin. */
  noteStray(problem: Problem): void;
}

export interface Limits {
  signal?: AbortSignal;
  timeoutMs?: number;
}

const current = new AsyncLocalStorage<Watch>();
const byFolder = new Map<string, Watched>();

/** A plugin may have its own copies of classes, so its errors are told by their shape. */
export function problemOf(id: string, what: string, error: unknown): Problem {
  if (error instanceof Problem) return error;
  const { code, problem, remedy, kind, cause } = Object(error) as Record<string, string | undefined>;
  if (code && problem && kind) return new Problem(code, { problem, remedy, kind: kind as ProblemKind });
  const said =
    error instanceof z.core.$ZodError ? z.prettifyError(error).replace(/\s+/g, ' ') : messageOf(error);
  const reason = cause === undefined || said.includes(messageOf(cause)) ? '' : ` (${messageOf(cause)})`;
  return new Problem('plugin-failed', {
    kind: 'unavailable',
    problem: `The plugin "${id}" failed in ${what}: ${said}${reason}`,
  });
}

/** Without this, Node ends the thread, and every run on it. The hub's own errors still do. */
function catchStray(error: unknown): void {
  const stack = String((error as Error | undefined)?.stack);
  const blamed = [...byFolder].find(([folder]) => stack.includes(folder))?.[1];
  const watch = current.getStore() ?? (blamed && Watch.ended(blamed));
  if (watch) return watch.fail(error);
  process.off('uncaughtException', catchStray);
  process.nextTick(() => {
    throw error;
  });
}

/** One piece of work in a plugin, which may take many calls. Whatever goes wrong there fails it, and nothing else. */
export class Watch {
  private readonly failed = new AbortController();
  private isOver = false;

  constructor(private readonly plugin: Watched) {
    if (byFolder.size === 0) process.on('uncaughtException', catchStray);
    byFolder.set(`${plugin.folder}/`, plugin).set(`${pathToFileURL(plugin.folder).href}/`, plugin);
  }

  static ended(plugin: Watched): Watch {
    const watch = new Watch(plugin);
    watch.end();
    return watch;
  }

  /** Aborts when the work has failed, so that the plugin can stop what it still does. */
  signalWith(outer?: AbortSignal): AbortSignal {
    return outer ? AbortSignal.any([outer, this.failed.signal]) : this.failed.signal;
  }

  /** For a call that gives its result at once. */
  now<Result>(what: string, work: () => Result): Result {
    try {
      return current.run(this, work);
    } catch (error) {
      throw problemOf(this.plugin.id, what, error);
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
      timeoutMs === undefined ? undefined : setTimeout(() => this.giveUp(what, timeoutMs), timeoutMs);
    try {
      signal?.throwIfAborted();
      this.failed.signal.throwIfAborted();
      const answer = untilAborted(
        current.run(this, async () => work()),
        this.failed.signal,
      );
      return await (signal ? untilAborted(answer, signal) : answer);
    } catch (error) {
      signal?.throwIfAborted();
      throw (error as Error | undefined)?.name === 'SessionRefused'
        ? error
        : problemOf(this.plugin.id, what, error);
    } finally {
      clearTimeout(timer);
    }
  }

  end(): void {
    this.isOver = true;
  }

  fail(error: unknown): void {
    const { code, message } = problemOf(this.plugin.id, 'a timer or a promise that nothing awaits', error);
    const problem = new Problem(code, { kind: 'unavailable', problem: message });
    if (this.isOver) this.plugin.noteStray(problem);
    else this.failed.abort(problem);
  }

  private giveUp(what: string, timeoutMs: number): void {
    const problem = `The plugin "${this.plugin.id}" gave no answer in ${what} within ${timeoutMs / 1000} s.`;
    this.failed.abort(new Problem('plugin-timeout', { kind: 'unavailable', problem }));
  }
}
