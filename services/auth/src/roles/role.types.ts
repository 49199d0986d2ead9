import { Field, ID, InputType, ObjectType, registerEnumType } from '@nestjs/graphql';
import type { Entry, Resource } from '@tahini/policy';
import { registerIn } from '../register-in';

export const ResourceKinds = { HUB: 'hub', PIPE: 'pipe', SYSTEM: 'system', DATASET: 'dataset' } as const;
registerEnumType(ResourceKinds, { name: 'ResourceKind', registerIn });

const Effects = { ALLOW: 'allow', DENY: 'deny' } as const;
registerEnumType(Effects, { name: 'Effect', registerIn });

@ObjectType({ registerIn })
export class Role {
  @Field(() => ID) id!: string;
  @Field(() => String) name!: string;
  @Field(() => String) description!: string;
  @Field(() => Boolean) isBuiltIn!: boolean;
}

@ObjectType({ registerIn })
export class HubRights {
  @Field(() => Boolean) isAdministrator!: boolean;
  @Field(() => [String], { description: 'A pipe, a system or a dataset may differ: see its `allowed`.' })
  allowed!: string[];
}

@ObjectType({ registerIn })
@InputType('PermissionEntryInput', { registerIn })
export class PermissionEntry {
  @Field(() => Effects) effect!: Entry[0];
  @Field(() => [ID]) roles!: Entry[1];
  @Field(() => [String]) permissions!: Entry[2];
}

@ObjectType({ registerIn, description: 'What someone with only this role may do, all lists considered.' })
export class RoleRights {
  @Field(() => ID) roleId!: string;
  @Field(() => [String]) allowed!: string[];
}

@ObjectType({ registerIn })
export class PermissionList {
  @Field(() => [PermissionEntry], { description: 'The first that fits decides.' })
  entries!: PermissionEntry[];
  @Field(() => [PermissionEntry], { description: "Its config's `permissions`, which follow `entries`." })
  configEntries!: PermissionEntry[];
  resource!: Resource;
}
