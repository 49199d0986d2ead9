import { createApplication, MetricsController, type Resources, type Subgraph } from '@tahini/subgraph';
import { HealthController } from '../health.controller';
import { type Address, listen, type Listening } from '../listen';
import { SubgraphController } from './subgraph.controller';

class AloneModule {}

/** One subgraph, which answers only the gateway, probes and Prometheus. A worker has no subgraph. */
export async function serveAlone(
  resources: Resources,
  address: Address,
  subgraph?: Subgraph,
): Promise<Listening> {
  const controllers = [HealthController, MetricsController, ...(subgraph ? [SubgraphController] : [])];
  const application = await createApplication(
    resources,
    subgraph ? [subgraph] : [],
    [{ module: AloneModule, controllers }],
    { isBehindGateway: true },
  );
  const listening = await listen(application, address);
  return {
    ...listening,
    drain(giveUp) {
      const drained = listening.drain(giveUp);
      if (subgraph) application.get(SubgraphController).endSubscriptions();
      return drained;
    },
  };
}
