import { Controller, Get, Param, Res, type StreamableFile } from '@nestjs/common';
import { create as contentDisposition } from 'content-disposition';
import type { FastifyReply } from 'fastify';
import { resultFile } from '@tahini/engine';
import type { Rights } from '@tahini/policy';
import { Store } from '@tahini/store';
import { CallerRights, QueryParameters, Rule, streamedReply } from '@tahini/subgraph';
import { ResultsService } from './results.service';

/** HTML and SVG may hold script. Opened by themselves, they can run none, load nothing, and are not of the hub's origin. */
const INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:";

@Controller('api/results')
export class ResultController {
  constructor(
    private readonly store: Store,
    private readonly results: ResultsService,
  ) {}

  @Get(':id')
  @Rule('read_data')
  async read(
    @CallerRights() rights: Rights,
    @Param('id') id: string,
    @QueryParameters() parameters: QueryParameters,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<StreamableFile> {
    parameters.allow('exact');
    const result = await this.results.get(rights, id);
    const { name, mediaType, bytes } = resultFile(this.store, result, parameters.flag('exact'));
    reply.headers({ 'content-disposition': contentDisposition(name), 'content-security-policy': INERT });
    return streamedReply(bytes, mediaType);
  }
}
