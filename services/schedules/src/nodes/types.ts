import { Field, Float, ID, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import type { MirrorChange as StoredChange, NodeResult as StoredResult } from '@tahini/store';
import { registerIn } from '../register-in';

const Kinds = { TABLE: 'table', TEXT: 'text', HTML: 'html', IMAGE: 'image' } as const;
registerEnumType(Kinds, { name: 'ResultKind', registerIn });

const Actions = {
  CREATE: 'create',
  UPDATE: 'update',
  PROTECT: 'protect',
  REFRESH: 'refresh',
  DELETE: 'delete',
} as const;
registerEnumType(Actions, { name: 'MirrorAction', registerIn });

@ObjectType({ registerIn, description: 'What a node has written. `GET /api/results/{id}` gives all of it.' })
export class NodeResult {
  @Field(() => ID) id!: number;
  @Field(() => String) name!: string;
  @Field(() => Kinds) kind!: StoredResult['kind'];
  @Field(() => String) mediaType!: string;
  @Field(() => Float, { description: 'In bytes.' }) size!: number;
  @Field(() => [String]) columns!: string[];
  @Field(() => Float) rowCount!: number;
}

@ObjectType({ registerIn, description: 'A change of a runset that has not reached another system yet.' })
export class MirrorChange {
  @Field(() => ID) id!: number;
  @Field(() => ID) runsetId!: string;
  @Field(() => ID, { nullable: true }) systemId!: string | null;
  @Field(() => ID) pluginId!: string;
  @Field(() => ID, { nullable: true, description: "Null for the runset's project." }) nodeId!: string | null;
  @Field(() => Actions) action!: StoredChange['action'];
  @Field(() => Int) tries!: number;
  @Field(() => String, { nullable: true, description: 'Of the last try that failed.' }) error!: string | null;
  @Field(() => Date) queuedAt!: Date;
  @Field(() => Date, { nullable: true, description: 'Null while it is being sent.' }) nextTryAt!: Date | null;
}

@ObjectType({ registerIn, description: "A runset's project, or a node's task, in another system." })
export class Mirror {
  @Field(() => ID, { nullable: true }) systemId!: string | null;
  @Field(() => ID, { nullable: true, description: "Null for the runset's project." }) nodeId!: string | null;
  @Field(() => Boolean) isCreated!: boolean;
}

@ObjectType({ registerIn, description: 'A page in another system.' })
export class RemotePage {
  @Field(() => ID, { nullable: true }) systemId?: string;
  @Field(() => ID, { nullable: true, description: "Null for the runset's project." }) nodeId?: string;
  @Field(() => String, { description: "The plugin's." }) title!: string;
  @Field(() => String) url!: string;
}
