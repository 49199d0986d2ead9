import { Query, Resolver } from '@nestjs/graphql';
import { Hub } from '@tahini/engine';
import { listingOf } from '@tahini/plugins';
import { findLatestErrors } from '@tahini/store';
import { Rule } from '@tahini/subgraph';
import { InstalledPlugin, PluginHealth, PluginNodeSummary } from './plugin.types';

@Resolver()
export class PluginResolver {
  constructor(private readonly hub: Hub) {}

  @Query(() => [PluginNodeSummary], { description: 'What plugins offer as steps of runsets.' })
  @Rule('read_config')
  nodeTypes(): PluginNodeSummary[] {
    return listingOf(this.hub.plugins).flatMap(({ nodes }) => nodes);
  }

  @Query(() => [InstalledPlugin], { description: 'Those that have loaded, and those that have failed to.' })
  @Rule('administrator')
  async plugins(): Promise<InstalledPlugin[]> {
    const { plugins, store } = this.hub;
    await plugins.readyAll();
    const errors = await findLatestErrors(
      store,
      plugins.loaded.map(({ id }) => `plugins/${id}`),
    );
    return listingOf(plugins).map((plugin) => ({
      ...plugin,
      health: PluginHealth[plugin.health],
      lastError: errors.find(({ path }) => path === `plugins/${plugin.name}`),
    }));
  }
}
