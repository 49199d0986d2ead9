import { Args, Mutation, Resolver } from '@nestjs/graphql';
import { Caller, IdArgument, Rule } from '@tahini/subgraph';
import { Pipe } from './pipe.type';
import { PipesService } from './pipes.service';
import { PumpService } from './pump.service';
import { Run } from './run.type';

@Resolver()
export class PumpResolver {
  constructor(
    private readonly pumps: PumpService,
    private readonly pipes: PipesService,
  ) {}

  @Mutation(() => Run, {
    description: 'Confirm the deletes after a run has failed with the code `deletes-held`.',
  })
  @Rule('run_pump_operation', { pipe: 'pipeId' })
  startPump(
    @Caller() caller: Caller,
    @IdArgument('pipeId') pipeId: string,
    @Args('confirmDeletes', { defaultValue: false }) confirmDeletes: boolean,
    @Args('rescan', { defaultValue: false, description: 'Reads the whole source.' }) rescan: boolean,
  ): Promise<Run> {
    return this.pumps.start(caller, pipeId, { confirmsDeletes: confirmDeletes, isRescan: rescan });
  }

  @Mutation(() => Run, { description: 'Resets the pump and starts it.' })
  @Rule('run_pump_operation', { pipe: 'pipeId' })
  restartPump(@Caller() caller: Caller, @IdArgument('pipeId') pipeId: string): Promise<Run> {
    return this.pumps.restart(caller, pipeId);
  }

  @Mutation(() => Pipe)
  @Rule('run_pump_operation', { pipe: 'pipeId' })
  async stopPump(@Caller() caller: Caller, @IdArgument('pipeId') pipeId: string): Promise<Pipe> {
    await this.pumps.stop(caller, pipeId);
    return this.pipes.get(pipeId);
  }

  @Mutation(() => Pipe)
  @Rule('run_pump_operation', { pipe: 'pipeId' })
  async enablePump(@Caller() caller: Caller, @IdArgument('pipeId') pipeId: string): Promise<Pipe> {
    await this.pumps.setDisabled(caller, [pipeId], false);
    return this.pipes.get(pipeId);
  }

  @Mutation(() => Pipe)
  @Rule('run_pump_operation', { pipe: 'pipeId' })
  async disablePump(@Caller() caller: Caller, @IdArgument('pipeId') pipeId: string): Promise<Pipe> {
    await this.pumps.setDisabled(caller, [pipeId], true);
    return this.pipes.get(pipeId);
  }

  @Mutation(() => Pipe, { description: 'Null resets the pump.' })
  @Rule('run_pump_operation', { pipe: 'pipeId' })
  async updateLastSeen(
    @Caller() caller: Caller,
    @IdArgument('pipeId') pipeId: string,
    @Args('lastSeen', { type: () => String, nullable: true }) lastSeen?: string | null,
  ): Promise<Pipe> {
    await this.pumps.updateLastSeen(caller, pipeId, lastSeen ?? undefined);
    return this.pipes.get(pipeId);
  }
}
