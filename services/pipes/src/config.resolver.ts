import { Args, Query, Resolver } from '@nestjs/graphql';
import { configSchema, summarise } from '@tahini/config';
import { addedCatalogue, catalogue } from '@tahini/dtl';
import { checkConfig, Hub } from '@tahini/engine';
import { type Rights } from '@tahini/policy';
import { conditional, type Definition, type z } from '@tahini/sdk';
import { CallerRights, Rule } from '@tahini/subgraph';
import { Connector, DtlFunction, Finding } from './config.types';

const describeAs =
  (kind: Connector['kind']) =>
  (definition: Definition<z.ZodObject> & { systems?: readonly string[] }): Connector => ({
    kind,
    type: definition.type,
    summary: definition.summary,
    example: JSON.stringify({ type: definition.type, ...definition.example }),
    systemTypes: definition.systems ?? [],
  });

@Resolver()
export class ConfigResolver {
  constructor(private readonly hub: Hub) {}

  @Query(() => [Finding], { description: 'What saving a pipe or a system would find. It saves nothing.' })
  @Rule('role')
  async checkConfig(
    @CallerRights() rights: Rights,
    @Args('text') text: string,
    @Args('beside', {
      type: () => [String],
      defaultValue: [],
      description: 'Pipes that would be saved with it.',
    })
    beside: string[],
  ): Promise<Finding[]> {
    return (await checkConfig(this.hub, rights, text, beside)).map(summarise);
  }

  @Query(() => String, {
    description: 'A JSON Schema with `pipe`, `system` and `metadata` in `$defs`, for editors.',
  })
  @Rule('role')
  configSchema(): string {
    return JSON.stringify(configSchema(this.hub.connectors));
  }

  @Query(() => [DtlFunction])
  @Rule('role')
  dtlFunctions(): DtlFunction[] {
    return [...catalogue, ...addedCatalogue()].map(({ kind, examples, ...entry }) => ({
      ...entry,
      isTransform: kind === 'transform',
      examples: examples.map(([call, gives]) => ({ call, gives })),
    }));
  }

  @Query(() => [Connector])
  @Rule('role')
  connectors(): Connector[] {
    const { connectors } = this.hub;
    return [
      ...connectors.systems.map(describeAs('system')),
      ...connectors.sources.map(describeAs('source')),
      describeAs('source')(conditional),
      ...connectors.transforms.map(describeAs('transform')),
      ...connectors.sinks.map(describeAs('sink')),
    ];
  }
}
