import { Controller, Get, Param, type StreamableFile } from '@nestjs/common';
import { authorizeLiveRead, Hub, pipeOutput, STAGES } from '@tahini/engine';
import { jsonArray } from '@tahini/entity';
import { type Rights } from '@tahini/policy';
import { CallerRights, JSON_TYPE, QueryParameters, Rule, streamedReply, UntilClosed } from '@tahini/subgraph';

@Controller('api/pipes/:id/entities')
export class OutputController {
  constructor(private readonly hub: Hub) {}

  @Get()
  @Rule('read_data', { pipe: 'id' })
  async entities(
    @CallerRights() rights: Rights,
    @Param('id') id: string,
    @QueryParameters() query: QueryParameters,
    @UntilClosed() signal: AbortSignal,
  ): Promise<StreamableFile> {
    await authorizeLiveRead(this.hub, rights, id);
    const stage = query.allow('stage', 'since', 'limit').choice('stage', STAGES) ?? 'sink';
    const request = { stage, since: query.text('since'), limit: query.integer('limit'), signal };
    return streamedReply(jsonArray(pipeOutput(this.hub, id, request)), JSON_TYPE);
  }
}
