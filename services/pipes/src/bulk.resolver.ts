import { Args, Field, ID, Mutation, ObjectType, registerEnumType, Resolver } from '@nestjs/graphql';
import { deleteConfigs, Hub } from '@tahini/engine';
import { onPipe, type Rights } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import { Caller, CallerRights, Rule } from '@tahini/subgraph';
import { PumpService } from './pump.service';
import { registerIn } from './register-in';

const PumpOperations = {
  START: 'start',
  STOP: 'stop',
  RESTART: 'restart',
  ENABLE: 'enable',
  DISABLE: 'disable',
} as const;
registerEnumType(PumpOperations, { name: 'PumpOperation', registerIn });
type PumpOperation = (typeof PumpOperations)[keyof typeof PumpOperations];

@ObjectType({ registerIn })
class Refusal {
  @Field(() => ID) pipeId!: string;
  @Field(() => String) code!: string;
  @Field(() => String) message!: string;
}

@Resolver()
export class BulkResolver {
  constructor(
    private readonly hub: Hub,
    private readonly pumps: PumpService,
  ) {}

  @Mutation(() => [Refusal], {
    description: 'One that refuses does not stop the others. Gives those that refused.',
  })
  @Rule('role')
  async operatePumps(
    @CallerRights() rights: Rights,
    @Caller() caller: Caller,
    @Args('operation', { type: () => PumpOperations }) operation: PumpOperation,
    @Args('pipeIds', { type: () => [ID] }) pipeIds: string[],
  ): Promise<Refusal[]> {
    const [refusals, switched] = [[] as Refusal[], [] as string[]];
    const catalog = await this.hub.catalog();
    for (const pipeId of new Set(pipeIds)) {
      try {
        rights.require('run_pump_operation', onPipe(pipeId));
        if (operation === 'enable' || operation === 'disable') switched.push(catalog.pipe(pipeId).id);
        else await this.pumps[operation](caller, pipeId);
      } catch (error) {
        if (!(error instanceof Problem) || error.kind === 'unavailable') throw error;
        refusals.push({ pipeId, code: error.code, message: error.message });
      }
    }
    if (switched.length > 0) await this.pumps.setDisabled(caller, switched, operation === 'disable');
    return refusals;
  }

  @Mutation(() => [ID], { description: 'All or none. Their datasets stay.' })
  @Rule('role')
  async deletePipes(
    @Caller() caller: Caller,
    @Args('ids', { type: () => [ID] }) ids: string[],
  ): Promise<string[]> {
    await deleteConfigs(this.hub, caller, 'pipe', ids);
    return ids;
  }
}
