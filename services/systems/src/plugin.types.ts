import { Field, ObjectType, registerEnumType } from '@nestjs/graphql';
import { registerIn } from './register-in';

export enum PluginHealth {
  WORKING = 'WORKING',
  NOT_STARTED = 'NOT_STARTED',
  NOT_LOADED = 'NOT_LOADED',
}
registerEnumType(PluginHealth, {
  name: 'PluginHealth',
  registerIn,
  valuesMap: { NOT_STARTED: { description: 'Its `init` fails. Each use of the plugin tries it again.' } },
});

const ICON = 'A `data:` URL for an `img` element, in which an SVG runs no script.';

@ObjectType({ registerIn })
export class PluginNodeSummary {
  @Field(() => String) type!: string;
  @Field(() => String) title!: string;
  @Field(() => String, { nullable: true }) description?: string;
  @Field(() => String, { nullable: true, description: ICON }) icon?: string;
  @Field(() => String, { description: "The JSON Schema of a step's `config`." }) configSchema!: string;
  @Field(() => [String]) systemTypes!: readonly string[];
  @Field(() => Boolean, { description: 'It is submitted, and then polled.' }) isLong!: boolean;
  @Field(() => Boolean) canCopy!: boolean;
}

@ObjectType({ registerIn })
export class PluginError {
  @Field(() => Date) time!: Date;
  @Field(() => String) message!: string;
}

@ObjectType({ registerIn })
export class InstalledPlugin {
  @Field(() => String, { description: "Its id. For one that has not loaded, it may be its folder's name." })
  name!: string;
  @Field(() => String) title!: string;
  @Field(() => String, { nullable: true }) description?: string;
  @Field(() => String, { nullable: true }) version?: string;
  @Field(() => String, { nullable: true, description: ICON }) icon?: string;
  @Field(() => String, { nullable: true }) folder?: string;
  @Field(() => Boolean, { description: 'It comes with Tahini.' }) isShipped!: boolean;
  @Field(() => PluginHealth) health!: PluginHealth;
  @Field(() => String, { nullable: true, description: 'Why it is not working.' }) problem?: string;
  @Field(() => PluginError, {
    nullable: true,
    description: 'Its last time-out or stray error, within a day.',
  })
  lastError?: PluginError;
  @Field(() => [PluginNodeSummary]) nodes!: PluginNodeSummary[];
  @Field(() => [String]) systems!: string[];
  @Field(() => [String]) sources!: string[];
  @Field(() => [String]) transforms!: string[];
  @Field(() => [String]) sinks!: string[];
  @Field(() => [String]) functions!: string[];
}
