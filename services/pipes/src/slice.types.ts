import { Field, InputType, ObjectType } from '@nestjs/graphql';
import { registerIn } from './register-in';

@ObjectType({ registerIn, description: 'Something that a run can restrict its source by.' })
export class SliceKey {
  @Field(() => String) name!: string;
  @Field(() => String, { nullable: true, description: 'A key that must be given with this one.' })
  needs?: string;
}

@InputType('SliceValueInput', { registerIn })
@ObjectType({ registerIn })
export class SliceValue {
  @Field(() => String) key!: string;
  @Field(() => String) value!: string;
}

@ObjectType({ registerIn })
export class RunSlice {
  @Field(() => [SliceValue]) values!: SliceValue[];
  @Field(() => Boolean, { description: 'What came from it is deleted, and it is not read.' })
  isRemoval!: boolean;
}

@ObjectType({ registerIn })
export class FailedSlice {
  @Field(() => [SliceValue]) values!: SliceValue[];
  @Field(() => String) errorCode!: string;
  @Field(() => String) error!: string;
}
