import { fastifyApolloHandler } from '@as-integrations/fastify';
import {
  All,
  Catch,
  Controller,
  Req,
  Res,
  UseFilters,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  arrivalOf,
  Caller,
  RequestBody,
  Rule,
  statusOf,
  toGraphQLError,
  toProblem,
  Unaudited,
} from '@tahini/subgraph';
import { Graph } from './graph';
import { LIMITS } from './limits';

/** GraphQL clients look for `errors` also when a request is refused as a whole. */
@Catch()
class GraphqlRefusal implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const problem = toProblem(error, reply.request.id);
    reply.status(statusOf(problem)).send({ errors: [toGraphQLError(problem)] });
  }
}

@Controller('graphql')
@UseFilters(GraphqlRefusal)
export class GraphqlController {
  constructor(private readonly graph: Graph) {}

  @All()
  @Rule('login')
  @Unaudited('Each mutation is recorded by itself.')
  async answer(
    @Caller() identified: Caller,
    @RequestBody() body: RequestBody,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<unknown> {
    if (request.method === 'POST') request.body = await body.json(LIMITS.bodyBytes);
    const caller = {
      ...identified,
      address: request.ip,
      requestId: request.id,
      arrival: arrivalOf(request.raw),
    };
    const handle = fastifyApolloHandler(this.graph.apollo, { context: () => Promise.resolve({ caller }) });
    return await handle.call(request.server, request, reply);
  }
}
