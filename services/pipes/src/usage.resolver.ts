import { Args, Field, ID, ObjectType, Query, Resolver } from '@nestjs/graphql';
import type { Pipe, System } from '@tahini/config';
import { Hub } from '@tahini/engine';
import { onSystem, type Rights } from '@tahini/policy';
import { CallerRights, Rule } from '@tahini/subgraph';
import { registerIn } from './register-in';

@ObjectType({ registerIn, description: 'The configs that name something.' })
class Usage {
  @Field(() => [ID]) systemIds!: string[];
  @Field(() => [ID], { description: 'They name it, or use one of those systems.' }) pipeIds!: string[];
}

@Resolver()
export class UsageResolver {
  constructor(private readonly hub: Hub) {}

  @Query(() => Usage)
  @Rule('read_config')
  secretUsage(
    @CallerRights() rights: Rights,
    @Args('name') name: string,
    @Args('systemId', { type: () => ID, nullable: true, description: "Without it, the hub's secret." })
    systemId?: string | null,
  ): Promise<Usage> {
    const isInScope = (config: Pipe | System): boolean =>
      !systemId || ('systemIds' in config ? config.systemIds.includes(systemId) : config.id === systemId);
    return this.usage(rights, (config) => config.secretNames.includes(name) && isInScope(config));
  }

  @Query(() => Usage)
  @Rule('read_config')
  variableUsage(@CallerRights() rights: Rights, @Args('name') name: string): Promise<Usage> {
    return this.usage(rights, ({ document }) => document.text.includes(`$ENV(${name})`));
  }

  private async usage(rights: Rights, names: (config: Pipe | System) => boolean): Promise<Usage> {
    const { systems, pipes } = await this.hub.catalog();
    const systemIds = [...systems.values()].filter(names).map(({ id }) => id);
    const users = [...pipes.values()].filter(
      (pipe) => names(pipe) || pipe.systemIds.some((id) => systemIds.includes(id)),
    );
    return {
      systemIds: systemIds.filter((id) => rights.may('read_config', onSystem(id))),
      pipeIds: rights.among('read_config', 'pipe', users).map(({ id }) => id),
    };
  }
}
