import { ArgsType, Field, ID, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import type { MailServer as StoredServer } from '@tahini/store';
import type { ProviderKind } from '../providers/providers.repository';
import { registerIn } from '../register-in';

type Security = StoredServer['security'];

const Securities: Record<Security, Security> = { STARTTLS: 'STARTTLS', TLS: 'TLS', NONE: 'NONE' };
registerEnumType(Securities, { name: 'MailSecurity', registerIn });

const Kinds: Record<ProviderKind, ProviderKind> = {
  GOOGLE: 'GOOGLE',
  MICROSOFT: 'MICROSOFT',
  OTHER: 'OTHER',
};
registerEnumType(Kinds, { name: 'ProviderKind', registerIn });

@ObjectType({ registerIn })
export class LoginPolicy {
  @Field(() => String, { description: 'Where users reach the hub, or empty.' }) hubUrl!: string;
  @Field(() => Boolean) allowsSignUp!: boolean;
  @Field(() => Boolean) allowsPasswords!: boolean;
}

@ObjectType({ registerIn })
export class LoginProvider {
  @Field(() => ID) id!: string;
  @Field(() => String) name!: string;
  @Field(() => Kinds) kind!: ProviderKind;
  @Field(() => String) issuer!: string;
  @Field(() => String) clientId!: string;
  @Field(() => [String], { description: 'If there are any, only verified addresses in them get in.' })
  domains!: string[];
}

@ArgsType()
export class ProviderArgs {
  @Field(() => ID) id!: string;
  @Field(() => String) name!: string;
  @Field(() => Kinds) kind!: ProviderKind;
  @Field(() => String, { nullable: true, description: 'For OTHER.' }) issuer?: string | null;
  @Field(() => String, { nullable: true, description: 'For MICROSOFT.' }) tenant?: string | null;
  @Field(() => String) clientId!: string;
  @Field(() => String, { nullable: true, description: 'Left out, it stays as it is.' })
  clientSecret?: string | null;
  @Field(() => [String], { defaultValue: [] }) domains!: string[];
}

@ObjectType({ registerIn })
export class MailServer {
  @Field(() => String) host!: string;
  @Field(() => Int) port!: number;
  @Field(() => Securities) security!: Security;
  @Field(() => String) username!: string;
  @Field(() => String) sender!: string;
  @Field(() => String, { description: 'PEM certificates to trust in place of the public authorities.' })
  authorities!: string;
}

@ArgsType()
export class MailServerArgs {
  @Field(() => String) host!: string;
  @Field(() => Int) port!: number;
  @Field(() => Securities) security!: Security;
  @Field(() => String, { defaultValue: '' }) username!: string;
  @Field(() => String, { nullable: true, description: 'May be left out if only the sender changes.' })
  password?: string | null;
  @Field(() => String) sender!: string;
  @Field(() => String, { defaultValue: '' }) authorities!: string;
}
