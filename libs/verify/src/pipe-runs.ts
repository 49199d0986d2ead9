import { hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import type { Catalog, Pipe } from '@tahini/config';
import { passOver, type PipeResult, receive, runNow, runUntilSettled, wipeOutputs } from '@tahini/engine';
import { COMMAND_CALLER_ID } from '@tahini/keys';
import { messageOf } from '@tahini/problem';
import { addPumps, dropPumps } from '@tahini/store';
import { stampOf } from './suite';
import { NEEDS_OUTSIDE, readsOutside, sourceFileOf, type TestHub, USE_CONDITIONAL } from './test-hub';

/** Postgres and this process then work at the same time. */
export const CONCURRENCY = 4;

/** What a test's hub lacks, rather than what is wrong with a pipe. */
const LACKS = [NEEDS_OUTSIDE, 'missing-variable', 'unsupported-type', 'unsupported-option'];
const HARMLESS = ['entities-set-aside', 'awaits-input'];

/**
 * Why a pipe's dataset is not what it would be in a real hub. With a `remark` the tests that depend on it are
 * compared all the same. A `lack` fails them. A `fault` fails the run even if no test depends on it.
 */
export interface Trouble {
  kind: 'remark' | 'lack' | 'fault';
  message: string;
}

export interface Inputs {
  folder: string;
  catalog: Catalog;
  testData: Map<string, string[]>;
}

function troubleOf({ error, errorCode = '' }: PipeResult): Trouble | undefined {
  if (error === undefined) return undefined;
  const kind = HARMLESS.includes(errorCode) ? 'remark' : LACKS.includes(errorCode) ? 'lack' : 'fault';
  return { kind, message: error };
}

/** Changes with all that a pipe's own run depends on, but for other pipes. */
async function ownStampOf(pipe: Pipe, { folder, catalog, testData }: Inputs): Promise<string> {
  const files = [...(testData.get(pipe.id) ?? []), sourceFileOf(pipe) ?? []].flat();
  // The fingerprint covers its mappings, and the obstacle its systems.
  const others = [pipe.plan?.fingerprint, catalog.obstacleOf(pipe)?.message];
  const parts = [pipe.effective, JSON.stringify(catalog.defaults), ...others, await stampOf(folder, files)];
  return hash('sha256', parts.join(), 'base64');
}

/** Fills the datasets of a test's hub, and keeps them for as long as nothing that they depend on changes. */
export class PipeRuns {
  readonly troubles = new Map<string, Trouble>();
  private known = new Map<string, { pipe: Pipe; stamp: string }>();

  constructor(
    private readonly hub: TestHub,
    private readonly signal: AbortSignal,
  ) {}

  /** Changes when the pipe's output may have. */
  stampOf(pipeId: string): string | undefined {
    return this.known.get(pipeId)?.stamp;
  }

  /** Gives the pipes that were new or affected by a change. `pipes` must hold all that they depend on. */
  async update(
    pipes: readonly Pipe[],
    inputs: Inputs,
    onProgress: (done: number, all: number) => void,
  ): Promise<Pipe[]> {
    const { hub, signal } = this;
    const earlier = this.known;
    this.known = await this.stamp(pipes, inputs);
    const outdated = [...earlier.values()]
      .filter(({ pipe, stamp }) => this.stampOf(pipe.id) !== stamp)
      .map(({ pipe }) => pipe);
    const affected = pipes.filter(({ id }) => earlier.get(id)?.stamp !== this.stampOf(id));
    for (const { id } of outdated) this.troubles.delete(id);
    await wipeOutputs(hub, outdated);
    await hub.store.transaction(async (tx) => {
      await dropPumps(
        tx,
        outdated.map(({ id }) => id),
      );
      await addPumps(
        tx,
        affected.map(({ id }) => id),
      );
    });

    const writers = affected.filter(({ sinkType }) => sinkType === 'dataset');
    let done = 0;
    await runUntilSettled(hub, inputs.catalog, writers, {
      signal,
      concurrency: CONCURRENCY,
      run: (pipe) => this.run(pipe, inputs),
      onSettled: (pipe, result) => {
        const trouble = readsOutside(pipe)
          ? {
              kind: 'remark' as const,
              message: `Its source is outside, so its dataset is empty. ${USE_CONDITIONAL}`,
            }
          : troubleOf(result);
        if (trouble) this.troubles.set(pipe.id, trouble);
        onProgress(++done, writers.length);
      },
    });
    return affected;
  }

  private async stamp(pipes: readonly Pipe[], inputs: Inputs): Promise<PipeRuns['known']> {
    const { graph } = inputs.catalog;
    const own = new Map<Pipe, string>();
    for (const pipe of pipes) own.set(pipe, await ownStampOf(pipe, inputs));
    return new Map(
      pipes.map((pipe) => {
        const upstream = graph.upstreamOf(pipe.target ? graph.writersOf(pipe.target.id) : [pipe]);
        const stamp = hash('sha256', Array.from(upstream, (each) => own.get(each)).join(), 'base64');
        return [pipe.id, { pipe, stamp }];
      }),
    );
  }

  private async run(pipe: Pipe, inputs: Inputs): Promise<PipeResult> {
    const { hub, signal } = this;
    if (readsOutside(pipe)) return passOver(hub, pipe);
    const obstacle = inputs.catalog.obstacleOf(pipe);
    if (obstacle)
      return { ...(await passOver(hub, pipe)), error: obstacle.message, errorCode: obstacle.code };
    if (pipe.role === 'receiver') return this.post(pipe, inputs);
    const result = await runNow(hub, {
      signal,
      ignoresMode: true,
      request: { pipeId: pipe.id, trigger: 'manual', startedBy: COMMAND_CALLER_ID, confirmsDeletes: true },
    });
    signal.throwIfAborted();
    if (result.error !== undefined) await passOver(hub, pipe);
    return result;
  }

  private async post(pipe: Pipe, { folder, testData }: Inputs): Promise<PipeResult> {
    const result = await passOver(this.hub, pipe);
    for (const file of testData.get(pipe.id) ?? []) {
      try {
        await receive(this.hub, pipe.id, {
          accountId: COMMAND_CALLER_ID,
          body: (async function* (): AsyncGenerator<Uint8Array> {
            yield* createReadStream(join(folder, file));
          })(),
          signal: this.signal,
          isFull: false,
          isFirst: false,
          isLast: false,
          confirmsDeletes: true,
        });
      } catch (error) {
        return {
          ...result,
          error: `${file}: ${messageOf(error)}`,
          errorCode: (error as { code?: string }).code,
        };
      }
    }
    return result;
  }
}
