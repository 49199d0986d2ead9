import type { Type } from '@nestjs/common';
import { ArgsType, Field, Float, ID, Int, ObjectType } from '@nestjs/graphql';
import { textOf, unstoredId, type Version } from '@tahini/store';
import { FederatedType } from '@tahini/subgraph';
import { DatasetsModule } from './datasets.module';

const registerIn = (): Type => DatasetsModule;

@FederatedType('Dataset', registerIn)
export class Dataset {
  @Field(() => ID) id!: string;
  @Field(() => Float) liveCount!: number;
  @Field(() => Float) deletedCount!: number;
  @Field(() => Float, { description: 'Where its log ends: the offset that the next version gets.' })
  nextOffset!: number;
  @Field(() => Boolean, { description: 'It has held a complete read of its source.' }) isPopulated!: boolean;
  @Field(() => Boolean, { description: 'Its circuit breaker waits to be committed or rolled back.' })
  isTripped!: boolean;
  @Field(() => Date, { nullable: true }) updatedAt!: Date | null;
  @Field(() => Date, {
    nullable: true,
    description: 'The earliest time that it can be read at, once compaction has removed a version.',
  })
  wholeFrom!: Date | null;
}

@ObjectType({ registerIn })
export class EntityVersion {
  @Field(() => String) entityId!: string;
  @Field(() => ID) offset!: number;
  @Field(() => ID, { nullable: true }) previous!: number | null;
  @Field(() => Boolean) isDeleted!: boolean;
  @Field(() => Boolean) isLatest!: boolean;
  @Field(() => Date) time!: Date;
  @Field(() => String, { description: 'Transit JSON, with every digit.' }) json!: string;
}

export const shownVersion = (version: Version): EntityVersion => ({
  ...version,
  entityId: unstoredId(version.id),
  time: new Date(version.ts / 1000),
  json: textOf(version),
});

@ObjectType({ registerIn })
export class SearchHit extends EntityVersion {
  @Field(() => ID) datasetId!: string;
  @Field(() => String, { description: 'The first field that matched, with dots between its keys.' })
  field!: string;
  @Field(() => String, { description: "The start of that field's value." }) excerpt!: string;
}

@ObjectType({ registerIn })
export class EntityPage {
  @Field(() => [EntityVersion]) versions!: EntityVersion[];
  @Field(() => ID, {
    nullable: true,
    description: 'Give it as `before` for the next page, or as `after` if this one had that.',
  })
  next?: number;
  @Field(() => Boolean, {
    nullable: true,
    description: 'The search went to the system `elasticsearch-freetext`.',
  })
  isByElasticsearch?: boolean;
  @Field(() => String, {
    nullable: true,
    description: 'Why that system could not search, so that the hub did.',
  })
  elasticsearchFailure?: string;
}

@ObjectType({ registerIn })
export class HeldChanges {
  @Field(() => Float, { description: 'Entities that would be added or changed.' }) liveCount!: number;
  @Field(() => Float, { description: 'Entities that would be deleted.' }) deletedCount!: number;
}

@ObjectType({ registerIn })
export class Compacted {
  @Field(() => Dataset) dataset!: Dataset;
  @Field(() => Float) removedVersions!: number;
}

@ArgsType()
export class EntityPageArgs {
  @Field(() => Int, { defaultValue: 50 }) first!: number;
  @Field(() => ID, { nullable: true }) before?: string | null;
  @Field(() => ID, {
    nullable: true,
    description: 'Gives the versions that follow this offset, oldest first.',
  })
  after?: string | null;
  @Field(() => String, { nullable: true, description: 'Free text and `field:value`.' }) search?:
    string | null;
  @Field(() => Boolean, { defaultValue: false }) history!: boolean;
  @Field(() => Boolean, { defaultValue: false }) deleted!: boolean;
  @Field(() => String, { nullable: true }) entityId?: string | null;
  @Field(() => Date, { nullable: true, description: 'The dataset as it was at this time.' }) at?: Date | null;
}

@ArgsType()
export class SearchArgs {
  @Field(() => String, { description: 'An id, free text or `field:value`.' }) text!: string;
  @Field(() => Int, { defaultValue: 20 }) first!: number;
  @Field(() => Int, { nullable: true, description: 'The most from any one dataset.' }) perDataset?:
    number | null;
  @Field(() => Boolean, { defaultValue: false }) deleted!: boolean;
  @Field(() => [ID], { nullable: true, description: 'Without it, all datasets.' }) datasetIds?:
    string[] | null;
}
