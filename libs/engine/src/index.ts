export { catalogAfter, changeConfigs } from './configs/change-configs';
export { checkConfig } from './configs/check-config';
export {
  createConfigs,
  deleteConfig,
  deleteConfigs,
  saveConfigs,
  updateConfig,
} from './configs/edit-configs';
export { createMappingPipes } from './configs/create-mapping-pipes';
export type { Gap } from './preview/try-mapping';
export type { EditOptions } from './configs/edit-configs';
export { restoreConfig } from './configs/config-history';
export type { ItemKey } from './configs/config-history';
export { METADATA, metadataIn, readMetadata, updateMetadata } from './configs/edit-metadata';
export { configsIn, replaceConfigs } from './configs/replace-configs';
export type { Upload } from './configs/replace-configs';
export { importDataset } from './sink/import-dataset';
export { loadProject } from './configs/load-project';
export { DatasetWriter } from './sink/dataset-writer';
export { publish, pullHeaders } from './endpoints/publish';
export { receive } from './endpoints/receive';
export { awaitedInput, datasetsOf, inputAwaited, inputStamp } from './flow/inputs';
export { Hub } from './hub';
export type { Configs, HubOptions, StoredDocument } from './hub';
export { recoverRuns } from './pump/claim';
export { readPosition } from './pump/position';
export {
  importLastSeen,
  refuseOwned,
  refuseUnpumped,
  resolveFailures,
  setPumpsDisabled,
  skipToEnd,
  startPump,
  stopPump,
  updateLastSeen,
} from './pump/pump-operations';
export { describeCounts, describeDuration } from './pump/run-log';
export { runPipe, SHUTDOWN } from './pump/run-pipe';
export type { RunOutcome } from './pump/run-pipe';
export * from './runsets';
export { describeValues, readValues } from './pump/scope';
export type { Unsent } from './pump/dry-pump';
export { compactNow } from './upkeep/compact';
export { readRetention } from './upkeep/retention';
export { runUpkeep } from './upkeep/upkeep';
export { explainMerge } from './sources/merge/explain-merge';
export { keyFits, Vault, WHOLE_HUB } from './vault';
export * from './alerts';
export { OwnSecrets } from './own-secrets';
export { HubMail } from './hub-mail';
export type { Letter } from './hub-mail';
export { configResource, validationError, validationErrors, validityOf } from './configs/config-resource';
export type { StartOptions } from './pump/pump-operations';
export { breakerTripped, resetBreaker } from './sink/breaker';
export { originsOf } from './provenance';
export type { EntityReference, Origin } from './provenance';
export { backlogsOf } from './backlog';
export type { Backlog } from './backlog';
export { auditSecrets, checkScope, setSecrets } from './configs/set-secrets';
export { openSystem } from './flow/credentials';
export type { OpenSystem } from './flow/credentials';
export { STAGES } from './flow/flow';
export type { Stage } from './flow/flow';
export { pipeOutput } from './flow/output';
export { passOver, runNow, runUntilSettled, wipeOutputs } from './pump/settle';
export type { PipeResult, SettleOptions } from './pump/settle';
export { Previews } from './preview/previews';
export type { Impact, Preview } from './preview/previews';
export { servePreviews } from './preview/tasks';
export type { ThreadSettings } from './preview/tasks';
export { PreviewThreads } from './preview/threads';
export { columnDefinitions } from './schema/column-definitions';
export { inferSchema } from './schema/infer-schema';
export type { InferredSchema } from './schema/infer-schema';
export { sampleDataset, SCHEMA_SAMPLE } from './schema/sample-dataset';
export { jsonSchemaOf } from './schema/json-schema';
export { DatasetSearch } from './search/freetext';
export { indexForSearch } from './search/indexing';
export { search, searchById } from './search/search';
export type { Hit } from './search/search';
export { destinationsOf } from './destinations';
export { authorizeVariables, resourceOfConfig, reviewNodes } from './permissions/authorize-change';
export { authorizeLiveRead, authorizeTrial } from './permissions/authorize-trial';
export { readPermissions, setPermissions } from './permissions/edit-permissions';
export type { Permissions } from './permissions/edit-permissions';
export { authorizeSecretRemoval } from './permissions/secret-use';
export { rotateKey } from './rotate-key';
export { sliceKeysOf } from './slices/slice';
export { changeIndex, indexNameOf, withIndex } from './sink/sink-index';
export * from './indexing';
export * from './nodes';
