import { Controller, Delete, Get, HttpCode, Param, Post, Res, type StreamableFile } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Hub, importDataset, pullHeaders } from '@tahini/engine';
import { jsonArray } from '@tahini/entity';
import { type Rights } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import { type Dataset, isCopy, listIndexes, parseTime, textOf, versionCountOf } from '@tahini/store';
import {
  Caller,
  CallerRights,
  chooseOperation,
  JSON_TYPE,
  JsonText,
  QueryParameters,
  RequestBody,
  Rule,
  streamedReply,
} from '@tahini/subgraph';
import { DatasetsService } from './datasets.service';

const resource = (dataset: Dataset): object => ({
  _id: dataset.id,
  runtime: {
    'count-index-exists': dataset.liveCount + dataset.deletedCount,
    'count-index-deleted': dataset.deletedCount,
    'count-log-exists': versionCountOf(dataset),
    'circuit-breaker-tripped': dataset.isTripped,
    populated: dataset.isPopulated,
    'max-updated': dataset.nextOffset === 0 ? null : dataset.nextOffset - 1,
    'is-copy': isCopy(dataset),
    'last-modified': dataset.updatedAt,
    generation: dataset.generation,
  },
});

function generationIn(query: QueryParameters): string | undefined {
  const generation = query.text('generation')?.toLowerCase();
  if (generation === undefined || /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(generation))
    return generation;
  throw new Problem('invalid-parameter', { problem: 'The parameter "generation" is not a UUID.' });
}

@Controller('api/datasets')
export class DatasetsController {
  constructor(
    private readonly datasets: DatasetsService,
    private readonly hub: Hub,
  ) {}

  @Get()
  @Rule('role')
  async list(@CallerRights() rights: Rights): Promise<object[]> {
    return rights.among('read_config', 'dataset', (await this.datasets.byIds()).values()).map(resource);
  }

  @Get(':id')
  @Rule('read_config', { dataset: 'id' })
  async get(@Param('id') id: string): Promise<object> {
    return resource(await this.datasets.get(id));
  }

  @Post(':id')
  @HttpCode(200)
  @Rule('write_data', { dataset: 'id' })
  async operate(
    @Caller() caller: Caller,
    @Param('id') id: string,
    @QueryParameters() query: QueryParameters,
    @RequestBody() body: RequestBody,
  ): Promise<object> {
    const operations = new Map<string, () => Promise<unknown>>([
      ['compact', () => this.datasets.compact(caller, id)],
      ['commit-circuit-breaker', () => this.datasets.resetBreaker(caller, id, true)],
      ['rollback-circuit-breaker', () => this.datasets.resetBreaker(caller, id, false)],
    ]);
    await chooseOperation(operations, (await body.form()).get('operation') ?? query.text('operation'))();
    return this.get(id);
  }

  @Delete(':id')
  @Rule('write_data', { dataset: 'id' })
  async delete(@Caller() caller: Caller, @Param('id') id: string): Promise<object> {
    await this.datasets.delete(caller, id);
    return {};
  }

  @Get(':id/entities')
  @Rule('read_data', { dataset: 'id' })
  async entities(
    @Param('id') id: string,
    @QueryParameters() query: QueryParameters,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<StreamableFile> {
    query.allow(
      'since',
      'limit',
      'history',
      'deleted',
      'reverse',
      'populated',
      'at',
      'uncommitted',
      'subset',
    );
    const dataset = await (query.flag('uncommitted') ? this.datasets.held(id) : this.datasets.get(id));
    if (query.flag('populated') && !dataset.isPopulated) {
      throw new Problem('not-populated', {
        kind: 'missing',
        problem: `The dataset "${id}" is not populated yet.`,
      });
    }
    const newestFirst = query.flag('reverse');
    const at = query.text('at');
    const latestOnly = !query.flag('history', at === undefined);
    const pages = await this.datasets.read(
      dataset,
      {
        at: at === undefined ? undefined : parseTime(at),
        [newestFirst ? 'before' : 'after']: query.integer('since', -1),
        newestFirst,
        limit: query.integer('limit'),
        latestOnly,
        // As in Sesam, the whole history always has its deletions.
        liveOnly: !query.flag('deleted', at === undefined) && latestOnly,
      },
      await this.datasets.subset(id, query.text('subset')),
    );
    reply.headers(pullHeaders(dataset));
    return streamedReply(jsonArray(pages, textOf), JSON_TYPE);
  }

  @Post(':id/entities')
  @HttpCode(200)
  @Rule('write_data', { dataset: 'id' })
  async post(
    @Caller() caller: Caller,
    @Param('id') id: string,
    @QueryParameters() query: QueryParameters,
    @RequestBody() body: RequestBody,
  ): Promise<object> {
    await this.datasets.post(caller, id, body.chunks(), query.allow('force').flag('force'));
    return {};
  }

  @Post(':id/import')
  @HttpCode(200)
  @Rule('write_data', { dataset: 'id' })
  async import(
    @Caller() caller: Caller,
    @Param('id') id: string,
    @QueryParameters() query: QueryParameters,
    @RequestBody() body: RequestBody,
  ): Promise<object> {
    query.allow('generation', 'max_updated', 'populated', 'populated_at');
    const imported = await importDataset(this.hub, caller.id, id, body.chunks(), {
      generation: generationIn(query),
      nextOffset: (query.integer('max_updated') ?? -1) + 1,
      isPopulated: query.flag('populated'),
      populatedAt: query.integer('populated_at'),
    });
    return { ...(await this.get(id)), imported };
  }

  @Get(':id/indexes')
  @Rule('read_config', { dataset: 'id' })
  async indexes(@Param('id') id: string): Promise<object[]> {
    const dataset = await this.datasets.get(id);
    const total = dataset.nextOffset;
    return (await listIndexes(this.hub.store, dataset)).map(({ key, expression, nextOffset }) => ({
      id: key,
      dataset: id,
      expression,
      status: nextOffset >= total ? 'up-to-date' : 'behind',
      progress: { indexed: nextOffset, total },
    }));
  }

  @Delete(':id/indexes/:index')
  @Rule('write_data', { dataset: 'id' })
  async deleteIndex(
    @Caller() caller: Caller,
    @Param('id') id: string,
    @Param('index') index: string,
  ): Promise<object> {
    await this.datasets.deleteIndex(caller, id, index);
    return {};
  }

  @Get(':id/entity')
  @JsonText()
  @Rule('read_data', { dataset: 'id' })
  async entity(@Param('id') id: string, @QueryParameters() query: QueryParameters): Promise<string> {
    query.allow('entity_id', 'offset', 'uncommitted', 'subset');
    return textOf(
      await this.datasets.version(id, query.text('entity_id') ?? '', {
        offset: query.integer('offset'),
        subset: query.text('subset'),
        isHeldToo: query.flag('uncommitted'),
      }),
    );
  }

  @Get(':id/entities/*')
  @JsonText()
  @Rule('read_data', { dataset: 'id' })
  async entityByPath(
    @Param('id') id: string,
    @Param('*') entityId: string,
    @QueryParameters() query: QueryParameters,
  ): Promise<string> {
    return textOf(
      await this.datasets.version(id, entityId, { subset: query.allow('subset').text('subset') }),
    );
  }
}
