import { pipeline } from 'node:stream/promises';
import { All, Controller, Get, HttpCode, Param, Post, Req, Res, type StreamableFile } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  Caller,
  checkOrigin,
  QueryParameters,
  RequestBody,
  Rule,
  streamedReply,
  UntilClosed,
} from '@tahini/subgraph';
import { ConnectionsService } from './connections.service';
import { headersToCaller, headersToSystem } from './proxy-headers';
import { StatusService } from './status.service';
import type { SystemStatus } from './status.types';

const resourceOf = ({ state, message, testedAt }: SystemStatus): object => ({
  state,
  message,
  tested_at: testedAt,
});

async function* terminated(lines: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const line of lines) yield `${line}\n`;
}

@Controller('api/systems/:id')
export class ConnectionsController {
  constructor(
    private readonly connections: ConnectionsService,
    private readonly statuses: StatusService,
  ) {}

  @Get('status')
  @Rule('read_config', { system: 'id' })
  async status(@Param('id') id: string): Promise<object> {
    return resourceOf(await this.statuses.current(id));
  }

  @Post('test')
  @HttpCode(200)
  @Rule('run_pump_operation', { system: 'id' })
  async test(@Param('id') id: string): Promise<object> {
    return resourceOf(await this.statuses.test(id));
  }

  @Post('reload')
  @HttpCode(202)
  @Rule('administrator')
  async reload(@Caller() caller: Caller, @Param('id') id: string): Promise<object> {
    return resourceOf(await this.statuses.reload(caller, id));
  }

  @Get('logs')
  @Rule('administrator')
  log(@Param('id') id: string, @QueryParameters() query: QueryParameters): StreamableFile {
    const lines = this.connections.log(id, query.allow('since').text('since'));
    return streamedReply(terminated(lines), 'text/plain; charset=utf-8');
  }

  @All(['proxy', 'proxy/*'])
  @Rule('read_proxy', { system: 'id', toWrite: 'write_proxy', canBePublic: true })
  async proxy(
    @Param('id') id: string,
    @Req() { method, url, headers }: FastifyRequest,
    @RequestBody() body: RequestBody,
    @UntilClosed() signal: AbortSignal,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    // For a GET too: the system may act on one, and a link on any page would bring the login cookie along.
    checkOrigin(headers);
    const response = await this.connections.proxy(id, {
      method,
      path: url.replace(/^(\/[^/?]*){4}\/?/, ''),
      headers: headersToSystem(headers),
      body: body.isPresent ? body.chunks() : undefined,
      signal,
    });
    const proxyPath = `/api/systems/${encodeURIComponent(id)}/proxy/`;
    reply.hijack().raw.writeHead(response.status, headersToCaller(response.headers, proxyPath));
    // A failure from here on can only be told by cutting the connection, which the pipeline does.
    await pipeline(response.body, reply.raw).catch(() => undefined);
  }
}
