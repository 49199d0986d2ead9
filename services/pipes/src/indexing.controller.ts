import { Controller, Delete, Param, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  convertToFileDocuments,
  Hub,
  type IndexFailure,
  type IndexOutcome,
  type IndexRequest,
  isUnknownId,
  songSystemOf,
  UNKNOWN_REPOSITORY,
} from '@tahini/engine';
import { decode, isDict } from '@tahini/entity';
import { onSystem, type Rights } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import { Caller, CallerRights, RequestBody, Rule, Unaudited } from '@tahini/subgraph';
import { IndexingService } from './indexing.service';
import { shownTo } from './pipe-data';

const MAX_CONVERT_BYTES = 32 * 2 ** 20;
const MAX_REASON_LENGTH = 1000;
const REPOSITORY = 'index/repository/:repository';
const STUDY = `${REPOSITORY}/study/:study`;
const ANALYSIS = `${STUDY}/analysis/:analysis`;

interface IndexResult {
  indexName: string;
  successful: boolean;
  failureData: { failingIds: Record<string, string[]> };
}

function resultOf(indexName: string, failures: IndexFailure[], repository: string): IndexResult {
  const failingIds: Record<string, string[]> = {};
  for (const { study, analysis } of failures) {
    const [kind, id] =
      analysis !== undefined
        ? ['analysisId', analysis]
        : study !== undefined
          ? ['studyId', study]
          : ['repoCode', repository];
    if (!(failingIds[kind] ??= []).includes(id)) failingIds[kind].push(id);
  }
  return { indexName, successful: failures.length === 0, failureData: { failingIds } };
}

const resultsOf = ({ indexes, failures, repository }: IndexOutcome): IndexResult[] =>
  indexes.size === 0
    ? [resultOf('ALL', failures, repository)]
    : Array.from(indexes, ([name, own]) => resultOf(name, own, repository));

/** Maestro's routes, with its paths and bodies. */
@Controller()
@Rule('role')
export class IndexingController {
  constructor(
    private readonly indexing: IndexingService,
    private readonly hub: Hub,
  ) {}

  @Post([REPOSITORY, STUDY, ANALYSIS])
  index(
    @Caller() caller: Caller,
    @CallerRights() rights: Rights,
    @Param() { repository, study, analysis }: IndexRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.answer(caller, rights, { repository, study, analysis }, reply);
  }

  @Delete(ANALYSIS)
  remove(
    @Caller() caller: Caller,
    @CallerRights() rights: Rights,
    @Param() { repository, study, analysis }: IndexRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.answer(caller, rights, { repository, study, analysis, removes: true }, reply);
  }

  @Post('convert')
  @Rule('read_config')
  @Unaudited('It stores nothing.')
  async convert(
    @CallerRights() rights: Rights,
    @RequestBody() body: RequestBody,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const json = decode(await body.text(MAX_CONVERT_BYTES), { ignoreTags: true });
    const { repoCode, analyses } = isDict(json) ? json : { repoCode: null, analyses: null };
    if (typeof repoCode !== 'string' || !Array.isArray(analyses))
      throw new Problem('invalid-body', {
        problem: 'The body needs a "repoCode", and a list of "analyses".',
      });
    try {
      const system = songSystemOf(await this.hub.catalog(), repoCode);
      rights.require('read_config', onSystem(system.id));
      const documents = await convertToFileDocuments(this.hub, system, analyses);
      reply.status(201).type('application/json').send(documents);
    } catch (error) {
      if (!(error instanceof Problem) || error.code !== UNKNOWN_REPOSITORY) throw error;
      reply.status(404).send({ timestamp: new Date(), message: error.message, details: 'uri=/convert' });
    }
  }

  private async answer(
    caller: Caller,
    rights: Rights,
    request: IndexRequest,
    reply: FastifyReply,
  ): Promise<void> {
    const outcome = await this.indexing.fulfil(caller, rights, request);
    const [results, [failure]] = [resultsOf(outcome), outcome.failures];
    if (failure) {
      // Maestro's body has no place for it.
      const reason =
        failure.pipeId === undefined
          ? failure.error
          : `${failure.pipeId}: ${shownTo(rights, failure.pipeId, failure.error)}`;
      reply.header(
        'x-failure-reason',
        reason
          .slice(0, MAX_REASON_LENGTH)
          .replace(/[“”]/g, '"')
          .replace(/[^ -~]/g, '?'),
      );
    }
    const isUnknown = outcome.failures.some(
      (each) => isUnknownId(each) && (each.pipeId === undefined || request.study !== undefined),
    );
    reply
      .status(isUnknown ? 404 : failure ? 502 : request.removes ? 200 : 201)
      .send(
        request.study === undefined
          ? Object.fromEntries(results.map((each) => [each.indexName, each]))
          : results,
      );
  }
}
