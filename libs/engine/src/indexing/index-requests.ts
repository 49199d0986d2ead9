import type { Catalog, Pipe } from '@tahini/config';
import { UNKNOWN_TO_SONG } from '@tahini/connectors';
import { Problem } from '@tahini/problem';
import { noCounts, PostgresAway, type RunProgress, type SliceRequest } from '@tahini/store';
import { runUntilSettled } from '../pump/settle';
import { indexNameOf } from '../sink/sink-index';
import { checkSlice, identityOf } from '../slices/slice';
import { SLICES_FAILED } from '../slices/slice-pump';
import { awaitJob, type Dispatch, type Job, queueJob } from './await-run';
import { type Rejection, rejectionsOf } from './rejections';
import { followersOf, reachOf, type Repository, repositoryOf, UNKNOWN_REPOSITORY } from './repository';

const CONCURRENT_PIPES = 8;

/** For a repository, a study of it, or an analysis of that. */
export interface IndexRequest {
  repository: string;
  study?: string;
  analysis?: string;
  /** Deletes the analysis, without asking SONG. */
  removes?: boolean;
}

export interface IndexFailure {
  /** With neither id, the repository as a whole has failed. */
  study?: string;
  analysis?: string;
  pipeId?: string;
  code: string;
  error: string;
}

export interface IndexOutcome {
  /** The code as the config spells it. */
  repository: string;
  /** By the index or dataset where each branch ends. Empty if the repository could not be read at all. */
  indexes: Map<string, IndexFailure[]>;
  failures: IndexFailure[];
}

export const isUnknownId = ({ code }: IndexFailure): boolean =>
  [UNKNOWN_REPOSITORY, UNKNOWN_TO_SONG, 'invalid-slice'].includes(code);

/** How a pipe's run went, or why there was none. */
type Ending = { run: RunProgress; rejections: Rejection[] } | Problem;

/** Gives what is the pipe's fault. What is the hub's own is thrown, since the work is then still to be done. */
async function orProblem<Result>(
  signal: AbortSignal,
  work: () => Promise<Result> | Result,
): Promise<Result | Problem> {
  try {
    return await work();
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Problem && !(error instanceof PostgresAway)) return error;
    throw error;
  }
}

async function endingOf(dispatch: Dispatch, job: Job, runId: number | Problem): Promise<Ending> {
  if (runId instanceof Problem) return runId;
  return orProblem(dispatch.signal, async () => ({
    run: await awaitJob(dispatch, job, runId),
    rejections: await rejectionsOf(dispatch.hub, job.pipe),
  }));
}

const endNameOf = (pipe: Pipe): string => pipe.target?.id ?? indexNameOf(pipe) ?? pipe.id;

/** One request on its way through the pipes. */
class Progress {
  readonly slice?: SliceRequest;
  private readonly failures = new Map<Pipe, IndexFailure[]>();

  constructor(
    private readonly request: IndexRequest,
    readonly repository: Repository,
  ) {
    const { study, analysis, removes } = request;
    if (study !== undefined)
      this.slice = {
        slice: { study, ...(analysis !== undefined && { analysis }) },
        ...(removes && { removes }),
      };
  }

  /** A run serves many requests, so only what concerns this one is taken from it. */
  note(pipe: Pipe, ending: Ending): void {
    const { study, analysis, removes } = this.request;
    const failures: Omit<IndexFailure, 'pipeId'>[] = [];
    if (ending instanceof Problem)
      failures.push({ study, analysis, code: ending.code, error: ending.message });
    else {
      const { run, rejections } = ending;
      const identity = this.slice && identityOf(this.slice);
      for (const { slice, during, code, error } of run.failedSlices)
        if ((during && identityOf(during)) === identity) failures.push({ ...slice, code, error });
      if (run.status !== 'succeeded' && run.errorCode !== SLICES_FAILED)
        failures.push({ study, analysis, code: run.errorCode ?? run.status, error: run.error ?? '' });
      for (const each of rejections) {
        const isWithin =
          (study ?? each.study) === each.study && (analysis ?? each.analysis) === each.analysis;
        const isOwn =
          each.analysis === undefined
            ? each.runId === run.id
            : isWithin && (!removes || each.runId === run.id);
        if (isOwn)
          failures.push({
            study: each.study ?? study,
            analysis: each.analysis ?? analysis,
            code: 'rejected',
            error: each.error,
          });
      }
    }
    this.failures.set(
      pipe,
      failures.map((failure) => ({ ...failure, pipeId: pipe.id })),
    );
  }

  outcome(catalog: Catalog): IndexOutcome {
    const { system, readers, downstream } = this.repository;
    const indexes = new Map<string, IndexFailure[]>();
    const isUnread = readers.every((pipe) =>
      this.failures.get(pipe)!.some(({ study }) => study === undefined),
    );
    for (const pipe of isUnread ? [] : [...readers, ...downstream]) {
      const ends = [...reachOf(catalog, [pipe])].filter((end) =>
        followersOf(catalog, end).every((each) => each === end),
      );
      for (const name of new Set((ends.length > 0 ? ends : [pipe]).map(endNameOf)))
        indexes.set(name, [...(indexes.get(name) ?? []), ...this.failures.get(pipe)!]);
    }
    return { repository: system.id, indexes, failures: [...this.failures.values()].flat() };
  }
}

/** A run reads the whole source before its slices, so only the first request may be for the whole repository. */
async function runReader(dispatch: Dispatch, pipe: Pipe, requests: Progress[]): Promise<void> {
  const { signal } = dispatch;
  const [whole, sliced] = [requests.filter(({ slice }) => !slice), [] as Progress[]];
  for (const request of requests.filter(({ slice }) => slice)) {
    const refusal = await orProblem(signal, () => pipe.plan && checkSlice(pipe, request.slice!));
    if (refusal) request.note(pipe, refusal);
    else sliced.push(request);
  }
  for (const [served, job] of [
    [whole, { pipe }],
    [sliced, { pipe, slices: sliced.map(({ slice }) => slice!) }],
  ] satisfies [Progress[], Job][]) {
    if (served.length === 0) continue;
    const ending = await endingOf(dispatch, job, await orProblem(signal, () => queueJob(dispatch, job)));
    for (const request of served) request.note(pipe, ending);
  }
}

/**
 * Runs each repository's `song` pipes for what is asked, in that order, and then the pipes downstream, once for all.
 * It throws only if the hub itself fails or stops.
 */
export async function fulfilIndexRequests(
  dispatch: Dispatch,
  catalog: Catalog,
  requests: readonly IndexRequest[],
): Promise<IndexOutcome[]> {
  const { hub, signal } = dispatch;
  const all = await Promise.all(
    requests.map((request) =>
      orProblem(signal, () => new Progress(request, repositoryOf(catalog, request.repository))),
    ),
  );
  const served = new Map<Pipe, Progress[]>();
  for (const each of all.filter((each) => each instanceof Progress)) {
    const { readers, downstream } = each.repository;
    for (const pipe of [...readers, ...downstream])
      if (!served.get(pipe)?.push(each)) served.set(pipe, [each]);
  }
  await runUntilSettled(hub, catalog, served.keys(), {
    signal,
    concurrency: CONCURRENT_PIPES,
    onSettled: () => undefined,
    async run(pipe) {
      if (pipe.sourceType === 'song') await runReader(dispatch, pipe, served.get(pipe)!);
      else {
        const runId = await orProblem(signal, () =>
          queueJob({ ...dispatch, accountId: undefined }, { pipe }),
        );
        const ending = await endingOf(dispatch, { pipe }, runId);
        for (const request of served.get(pipe)!) request.note(pipe, ending);
      }
      return { counts: noCounts(), ms: 0 };
    },
  });
  return all.map((each, at) =>
    each instanceof Progress
      ? each.outcome(catalog)
      : {
          repository: requests[at]!.repository,
          indexes: new Map(),
          failures: [{ code: each.code, error: each.message }],
        },
  );
}
