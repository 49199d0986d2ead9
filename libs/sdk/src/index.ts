export { outboundRules, underOutboundRules } from '@tahini/network';
export { didYouMean, messageOf, Problem, type ProblemKind } from '@tahini/problem';
export { z } from 'zod';
export { conditional } from './conditional';
export type { Context } from './context';
export { cronExpression, nextCronTime, timeZone } from './cron';
export type { Combination, DatasetInput, Merge } from './dataset-input';
export type { Connectors, Definition, NodeType } from './definition';
export { defineFunction, type FunctionDefinition } from './function';
export { type Manifest, manifestSchema, type NodeManifest, SDK_VERSION } from './manifest';
export { definePlugin, type InitContext, type PlainConnection, type PluginDefinition } from './plugin';
export { fieldAt } from './field-at';
export { linearPattern } from './linear-pattern';
export type { Attachment, Mail } from './mail';
export * from './node';
export type * from './node-results';
export { defineDatasetSink, definePublisher, defineSink } from './sink';
export type {
  DatasetSinkDefinition,
  DatasetTarget,
  OutsideSinkDefinition,
  Publication,
  PublisherDefinition,
  Refusal,
  Sender,
  SinkContext,
  SinkDefinition,
} from './sink';
export type { ManagedIndex, PhysicalIndex, Refill, UnmappedField } from './search-index';
export { secretsNamedIn, withSecrets } from './secrets';
export type { Slice, SliceKey } from './slice';
export { defineSource } from './source';
export type {
  Cursor,
  Datasets,
  Post,
  ProjectFiles,
  RemoteDataset,
  SinceOptions,
  SourceContext,
  SourceDefinition,
} from './source';
export { defineSystem } from './system';
export type {
  Column,
  Connection,
  ProxyRequest,
  ProxyResponse,
  SystemContext,
  SystemDefinition,
  SystemMemory,
  Table,
} from './system';
export { defineTransform } from './transform';
export type { TransformDefinition, Transformer } from './transform';
export { untilAborted } from './until-aborted';
