import { Args, Field, InputType, Mutation, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { checkNetworkSettings, InboundRules, isLinkLocalForced } from '@tahini/network';
import { Problem } from '@tahini/problem';
import { Events } from '@tahini/queue';
import { appendLogEntry, changeNetworkSettings, readNetworkSettings, Store } from '@tahini/store';
import { Caller, Gate, Rule } from '@tahini/subgraph';
import { registerIn } from '../register-in';

@InputType('NetworkInput', { registerIn })
@ObjectType({ isAbstract: true, registerIn })
class NetworkLists {
  @Field(() => [String], { description: 'Empty lets everyone call.' }) allowedCallers!: string[];
  @Field(() => [String], { description: 'Their `X-Forwarded-For` is believed.' }) trustedProxies!: string[];
  @Field(() => [String], { description: 'Empty allows all that is not denied.' }) outboundAllow!: string[];
  @Field(() => [String]) outboundDeny!: string[];
  @Field(() => Boolean) allowsLinkLocal!: boolean;
}

@ObjectType({ registerIn })
class Network extends NetworkLists {
  @Field(() => String, { description: "The caller's address, as the hub sees it." }) yourAddress!: string;
  @Field(() => Boolean, { description: 'The hub runs with `TAHINI_ALLOW_LINK_LOCAL=true`.' })
  isLinkLocalForced!: boolean;
}

@Resolver()
@Rule('administrator')
export class NetworkResolver {
  constructor(
    private readonly store: Store,
    private readonly events: Events,
    private readonly gate: Gate,
  ) {}

  @Query(() => Network)
  async network(@Caller() { arrival }: Caller): Promise<Network> {
    const settings = await readNetworkSettings(this.store);
    const yourAddress = new InboundRules(settings).callerOf(arrival!);
    return { ...settings, yourAddress, isLinkLocalForced: isLinkLocalForced() };
  }

  @Mutation(() => Network, { description: 'Settings that would turn the caller away are refused.' })
  async updateNetwork(
    @Caller() caller: Caller,
    @Args('settings', { type: () => NetworkLists }) given: NetworkLists,
  ): Promise<Network> {
    const settings = checkNetworkSettings(given);
    const rules = new InboundRules(settings);
    const address = rules.callerOf(caller.arrival!);
    if (!rules.admits(address)) {
      throw new Problem('locks-you-out', {
        problem: `These settings would lock you out: the hub would see you at ${address}, which is not an allowed caller.`,
        remedy: 'Add that address. If it is that of a proxy, add it to the trusted proxies instead.',
      });
    }
    await this.store.transaction(async (tx) => {
      await changeNetworkSettings(tx, settings);
      const message = `Set the network settings to ${JSON.stringify(settings)}.`;
      await appendLogEntry(tx, { kind: 'audit', path: 'network', message, accountId: caller.id });
    });
    await this.gate.reload();
    this.events.announce('log');
    this.events.announce('login');
    return this.network(caller);
  }
}
