import { Field, Float, ID, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { Hub } from '@tahini/engine';
import { onPipe, type Rights } from '@tahini/policy';
import { listWorkers, readWorkload } from '@tahini/store';
import { CallerRights, Rule } from '@tahini/subgraph';
import { registerIn } from '../register-in';

@ObjectType({ registerIn })
class Workload {
  @Field(() => Int) queued!: number;
  @Field(() => Int) running!: number;
  @Field(() => Int, {
    description: 'Pipes whose last run failed, and whose next is on the way or has a time.',
  })
  retrying!: number;
}

@ObjectType({ registerIn })
class Worker {
  @Field(() => ID) id!: string;
  @Field(() => String, { description: 'Its host, process and thread.' }) name!: string;
  @Field(() => Int, { description: 'How many runs it takes at once.' }) slots!: number;
  @Field(() => [ID], { description: 'What it was running when last seen.' }) pipeIds!: string[];
  @Field(() => Float, { description: 'Of its whole process.' }) memoryBytes!: number;
  @Field(() => Date) startedAt!: Date;
  @Field(() => Date) seenAt!: Date;
  @Field(() => Boolean) isSilent!: boolean;
}

@Resolver()
export class EnvironmentResolver {
  constructor(private readonly hub: Hub) {}

  @Query(() => Workload)
  @Rule('role')
  async workload(@CallerRights() rights: Rights): Promise<Workload> {
    const pipes = rights.among('read_config', 'pipe', (await this.hub.catalog()).pipes.values());
    return readWorkload(
      this.hub.store,
      pipes.map(({ id }) => id),
    );
  }

  @Query(() => [Worker])
  @Rule('read_config')
  async workers(@CallerRights() rights: Rights): Promise<Worker[]> {
    return (await listWorkers(this.hub.store)).map((worker) => ({
      ...worker,
      pipeIds: worker.pipeIds.filter((id) => rights.may('read_config', onPipe(id))),
    }));
  }
}
