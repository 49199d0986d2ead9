import { Controller, Get, Res, type StreamableFile } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { logLineOf } from '@tahini/store';
import {
  Caller,
  invalidParameter,
  QueryParameters,
  Rule,
  streamedReply,
  UntilClosed,
} from '@tahini/subgraph';
import { LogService } from './log.service';
import { LogChanges, type LogEntry, LogKinds } from './log.types';

const FILTERS = ['kind', 'change', 'path', 'pipe', 'run', 'since', 'until', 'text', 'exclude', 'include'];
const FORMATS = {
  jsonl: {
    type: 'application/x-ndjson',
    extension: 'jsonl',
    lineOf: (entry: LogEntry) => `${JSON.stringify(entry)}\n`,
  },
  text: {
    type: 'text/plain; charset=utf-8',
    extension: 'log',
    lineOf: (entry: LogEntry) => logLineOf(entry),
  },
};

function time(parameters: QueryParameters, name: string): Date | undefined {
  const text = parameters.text(name);
  if (text === undefined) return undefined;
  if (/^\d{4}-\d\d-\d\dT.+(Z|[+-]\d\d:\d\d)$/.test(text) && !Number.isNaN(Date.parse(text)))
    return new Date(text);
  throw invalidParameter(name, 'Give a time with its zone, such as 2027-01-31T12:00:00Z.');
}

@Controller('api/log')
export class LogController {
  constructor(private readonly log: LogService) {}

  @Get()
  @Rule('role')
  async read(
    @Caller() caller: Caller,
    @QueryParameters() parameters: QueryParameters,
    @UntilClosed() signal: AbortSignal,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<StreamableFile> {
    parameters.allow(...FILTERS, 'after', 'last', 'format');
    const search = await this.log.prepare(caller, {
      kinds: parameters.choices('kind', Object.values(LogKinds)),
      changes: parameters.choices('change', Object.values(LogChanges)),
      path: parameters.text('path'),
      pipeId: parameters.text('pipe'),
      runId: parameters.integer('run')?.toString(),
      since: time(parameters, 'since'),
      until: time(parameters, 'until'),
      text: parameters.text('text'),
      exclude: parameters.text('exclude'),
      include: parameters.text('include'),
    });
    const { type, extension, lineOf } = FORMATS[parameters.choice('format', ['jsonl', 'text']) ?? 'jsonl'];
    const cursor = await this.log.newestId();
    const span = { after: parameters.integer('after'), before: cursor + 1 };
    const batches = this.log.stream(search, span, parameters.integer('last'), signal);
    async function* chunks(): AsyncGenerator<string> {
      for await (const entries of batches) yield entries.map(lineOf).join('');
    }
    reply.headers({
      'x-log-cursor': cursor,
      'content-disposition': `attachment; filename="tahini.${extension}"`,
    });
    return streamedReply(chunks(), type);
  }
}
