import type { GraphQLDataSource } from '@apollo/gateway';
import type { QueryPlan } from '@apollo/query-planner';
import { GraphQLError, type ExecutionArgs, type ExecutionResult } from 'graphql';
import type { GatewayContext } from '@tahini/subgraph';
import type { Planner } from './planner';
import { mapStream, type ResultStream, type SubgraphSource } from './result-stream';

/** Stands in a plan for the subgraph that sent an event, and answers with that event. */
const EVENT = '(event)';

/** Apollo's gateway has no subscriptions. This subscribes in the owning subgraph and joins each event. */
export async function subscribe(
  planner: Planner,
  subgraphs: Record<string, SubgraphSource>,
  args: ExecutionArgs,
): Promise<ResultStream | ExecutionResult> {
  const { node } = planner.plan(args);
  if (node?.kind !== 'Subscription')
    return { errors: [new GraphQLError('The subscription selects nothing.')] };
  const { primary, rest } = node;
  const events = await subgraphs[primary.serviceName]!.subscribe(
    primary.operation,
    args.variableValues ?? {},
    args.contextValue as GatewayContext,
  );
  if (!(Symbol.asyncIterator in events)) return events;

  const plan: QueryPlan = {
    kind: 'QueryPlan',
    node: { kind: 'Sequence', nodes: [{ ...primary, serviceName: EVENT }, ...(rest ? [rest] : [])] },
  };
  return mapStream(events, (event) => {
    const sender: GraphQLDataSource = { process: () => Promise.resolve(event) };
    return planner.execute(plan, { ...subgraphs, [EVENT]: sender }, args);
  });
}
