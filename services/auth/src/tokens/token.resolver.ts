import {
  Args,
  Field,
  ID,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { Batch, Caller, IdArgument, Rule } from '@tahini/subgraph';
import { Account } from '../accounts/account.types';
import { Accounts } from '../accounts/accounts.service';
import { registerIn } from '../register-in';
import type { StoredToken } from './tokens.repository';
import { Tokens } from './tokens.service';

@ObjectType({ registerIn })
class Token {
  @Field(() => ID) id!: string;
  @Field(() => String) name!: string;
  @Field(() => [ID], { description: "It may do what both these and its owner's present roles allow." })
  roles!: string[];
  @Field(() => Date) createdAt!: Date;
  @Field(() => Date) expiresAt!: Date;
  @Field(() => Date, { nullable: true, description: 'To the minute.' }) lastUsedAt!: Date | null;
}

@ObjectType({ registerIn })
class NewToken {
  @Field(() => Token) token!: Token;
  @Field(() => String, { description: 'Given only this once.' }) jwt!: string;
}

@Resolver(() => Token)
export class TokenResolver {
  constructor(
    private readonly service: Tokens,
    private readonly accounts: Accounts,
  ) {}

  @Rule('login')
  @Query(() => [Token], { description: "One's own. An administrator gets everyone's." })
  tokens(@Caller() caller: Caller): Promise<Token[]> {
    return this.service.list(caller);
  }

  @Rule('parent')
  @ResolveField(() => Account, { nullable: true })
  async owner(@Parent() { accountId }: StoredToken, @Batch() batch: Batch): Promise<Account | null> {
    return accountId ? batch(accountId, (ids) => this.accounts.byIds(ids)) : null;
  }

  @Rule('login')
  @Mutation(() => NewToken)
  createToken(
    @Caller() caller: Caller,
    @Args('name') name: string,
    @Args('roles', { type: () => [ID] }) roles: string[],
    @Args('expiresAt', { type: () => Date }) expiresAt: Date,
  ): Promise<NewToken> {
    return this.service.create(caller, { name, roles, expiresAt });
  }

  @Rule('login')
  @Mutation(() => ID, { description: 'Also closes its subscriptions.' })
  async revokeToken(@Caller() caller: Caller, @IdArgument('id') id: string): Promise<string> {
    await this.service.revoke(caller, id);
    return id;
  }

  @Rule('administrator')
  @Mutation(() => Date, {
    description: 'Revokes all that `tahini token` has printed, and the tokens made with them.',
  })
  revokeCommandTokens(@Caller() caller: Caller): Promise<Date> {
    return this.service.revokeCommandTokens(caller);
  }
}
