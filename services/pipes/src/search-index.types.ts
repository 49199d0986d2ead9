import { Field, Float, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import type { PhysicalIndex as Described } from '@tahini/sdk';
import { registerIn } from './register-in';

const IndexRoles = { LIVE: 'live', NEXT: 'next', PREVIOUS: 'previous', ROLLED_BACK: 'rolled-back' } as const;
registerEnumType(IndexRoles, { name: 'IndexRole', registerIn });

@ObjectType({ registerIn })
export class PhysicalIndex {
  @Field(() => String) name!: string;
  @Field(() => IndexRoles, { description: '`NEXT` is being filled, or held.' }) role!: Described['role'];
  @Field(() => Float) documents!: number;
  @Field(() => Boolean, { description: 'Tahini made it.' }) isOwn!: boolean;
  @Field(() => Boolean, { description: 'Tahini made it, for the mapping that the config has now.' })
  hasConfiguredMapping!: boolean;
}

@ObjectType({ registerIn })
export class SearchIndex {
  @Field(() => [PhysicalIndex]) indexes!: PhysicalIndex[];
  @Field(() => String, {
    nullable: true,
    description: 'Why the next index, which is filled, is not live yet.',
  })
  heldBecause?: string;
}

@ObjectType({ registerIn })
export class UnmappedField {
  @Field(() => String) path!: string;
  @Field(() => Int, { description: 'How many of the sampled documents have it.' }) documents!: number;
  @Field(() => String, {
    nullable: true,
    description: 'The type that the server has given it by itself. Without one it cannot be searched.',
  })
  guessedType?: string;
}

@ObjectType({ registerIn })
export class UnmappedFields {
  @Field(() => Int, { description: 'How many documents were looked at.' }) sampled!: number;
  @Field(() => [UnmappedField]) fields!: UnmappedField[];
}
