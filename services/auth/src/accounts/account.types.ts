import { Field, ID, ObjectType, registerEnumType } from '@nestjs/graphql';
import { FederatedType } from '@tahini/subgraph';
import type { Purpose } from '../links/links.repository';
import { registerIn } from '../register-in';
import type { StoredAccount } from './accounts.repository';

export const Purposes: Record<Purpose, Purpose> = {
  INVITATION: 'INVITATION',
  RESET: 'RESET',
  VERIFICATION: 'VERIFICATION',
};
registerEnumType(Purposes, { name: 'LinkPurpose', registerIn });

@FederatedType('Account', registerIn)
export class Account {
  @Field(() => ID) id!: string;
  @Field(() => String) email!: string;
}

@ObjectType({ registerIn, description: 'An account, as its owner and administrators see it.' })
export class Profile {
  @Field(() => ID) id!: string;
  @Field(() => String) email!: string;
  @Field(() => String) name!: string;
  @Field(() => [ID], { description: 'They count only once the address is verified.' }) roles!: string[];
  @Field(() => Boolean) isVerified!: boolean;
  @Field(() => Boolean) hasPassword!: boolean;
  @Field(() => [String], { description: 'The names of those that it has logged in with.' })
  providers!: string[];
  @Field(() => Date) createdAt!: Date;
  @Field(() => Date, { nullable: true }) lastLoginAt!: Date | null;
}

export const profileOf = ({ passwordHash, ...account }: StoredAccount): Profile => ({
  ...account,
  hasPassword: passwordHash !== null,
});

/** Whoever has not proved the address is not told what its owner is offered. */
export const ownProfileOf = (account: StoredAccount): Profile =>
  profileOf(account.isVerified ? account : { ...account, roles: [] });

@ObjectType({ registerIn })
export class BrowserLogin {
  @Field(() => ID) id!: string;
  @Field(() => String, { description: '"Password", or the name of a provider.' }) method!: string;
  @Field(() => String) address!: string;
  @Field(() => String, { description: 'Its User-Agent.' }) browser!: string;
  @Field(() => Boolean) isCurrent!: boolean;
  @Field(() => Date) createdAt!: Date;
  @Field(() => Date, { description: 'To the minute.' }) lastUsedAt!: Date;
}

@ObjectType({ registerIn })
export class AccountLink {
  @Field(() => String, { description: "What follows the hub's address. Given only this once." })
  path!: string;
  @Field(() => Date) expiresAt!: Date;
  @Field(() => Boolean) isMailed!: boolean;
  @Field(() => String, { nullable: true }) mailError?: string;
}
