import { Field, Float, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { readHubUsage, Store } from '@tahini/store';
import { Rule } from '@tahini/subgraph';
import { registerIn } from '../register-in';

@ObjectType({ registerIn })
class HubUsage {
  @Field(() => Int) pipes!: number;
  @Field(() => Int) systems!: number;
  @Field(() => Int) accounts!: number;
  @Field(() => Float) databaseBytes!: number;
}

@Resolver()
export class UsageResolver {
  constructor(private readonly store: Store) {}

  @Query(() => HubUsage, { description: 'None of it is limited, and none is reported to anyone.' })
  @Rule('read_config')
  hubUsage(): Promise<HubUsage> {
    return readHubUsage(this.store);
  }
}
