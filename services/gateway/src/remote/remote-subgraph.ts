import { pipeline } from 'node:stream';
import type { GraphQLDataSourceProcessOptions } from '@apollo/gateway';
import { GraphQLError, type ExecutionResult } from 'graphql';
import split from 'split2';
import type { Dispatcher } from 'undici';
import { Problem } from '@tahini/problem';
import { type GatewayContext, type Identities, toGraphQLError } from '@tahini/subgraph';
import type { ResultStream, SubgraphSource } from '../result-stream';
import type { Connection } from './connection';
import { type Call, GRAPH_PATH, HEARTBEAT_MS, type Line } from './protocol';

const SILENCE_MS = 5 * HEARTBEAT_MS;

type Body = Dispatcher.ResponseData['body'];

const resultOf = ({ data, errors }: Line): ExecutionResult => ({
  data,
  errors: errors?.map(({ message, path, extensions }) => new GraphQLError(message, { path, extensions })),
});

/** Calls a subgraph in another process. */
export class RemoteSubgraph implements SubgraphSource {
  constructor(
    private readonly connection: Connection,
    private readonly identities: Identities,
  ) {}

  async process({
    request: { query, variables },
    context,
  }: GraphQLDataSourceProcessOptions<GatewayContext>): Promise<ExecutionResult> {
    try {
      const body = await this.call({ query: query!, variables }, context as GatewayContext);
      return resultOf((await body.json().catch(() => Promise.reject(this.connection.unavailable()))) as Line);
    } catch (error) {
      return { errors: [toGraphQLError(error)] };
    }
  }

  async subscribe(
    query: string,
    variables: Call['variables'],
    context: GatewayContext,
  ): Promise<ResultStream | ExecutionResult> {
    const body = await this.call({ query, variables, isSubscription: true }, context);
    const parse = (text: string): unknown => (text ? JSON.parse(text) : undefined);
    const stream = pipeline(body, split(parse, { highWaterMark: 1 }), () => undefined);
    const lines = stream[Symbol.asyncIterator]() as AsyncIterator<Line, undefined>;
    let isWanted = true;
    // A line tells of a proper end, so the end of the lines means that the subgraph has gone.
    const read = async (): Promise<Line | undefined> => {
      const line = (await lines.next().catch(() => undefined))?.value;
      if (!line && isWanted) throw this.connection.unavailable();
      return line;
    };
    const first = (await read())!;
    if (!first.hasBegun) return resultOf(first);
    const events: ResultStream = {
      async next() {
        const line = await read();
        if (line?.hasFailed) throw resultOf(line).errors![0]!;
        return line && !line.hasEnded
          ? { done: false, value: resultOf(line) }
          : { done: true, value: undefined };
      },
      return() {
        isWanted = false;
        stream.destroy();
        return Promise.resolve({ done: true, value: undefined });
      },
      [Symbol.asyncIterator]() {
        return this;
      },
    };
    return events;
  }

  private async call(operation: Omit<Call, 'identity'>, { caller }: GatewayContext): Promise<Body> {
    const { statusCode, body } = await this.connection.send(
      {
        method: 'POST',
        path: GRAPH_PATH,
        headers: {},
        body: JSON.stringify({ ...operation, identity: this.identities.sign(caller) } satisfies Call),
        headersTimeout: SILENCE_MS,
        bodyTimeout: SILENCE_MS,
      },
      caller,
      !operation.query.startsWith('mutation'),
    );
    if (statusCode === 200) return body;
    // Not passed on as it is: a client would take a refusal of the gateway for the end of its own login.
    const unavailable = this.connection.unavailable();
    const { message } = (await body.json().catch(() => ({}))) as { message?: string };
    throw new Problem(unavailable.code, { ...unavailable, remedy: message ?? unavailable.remedy });
  }
}
