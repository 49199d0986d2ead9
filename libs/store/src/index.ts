export { readAudit, appendLogEntry, findLatestErrors } from './log-entries';
export type { NewLogEntry } from './log-entries';
export { Store } from './store';
export type { Queryable, StoreOptions, Transaction } from './store';
export { readMailServer, saveMailServer } from './mail-server';
export type { MailServer } from './mail-server';
export { deleteSecret, saveSecret } from './secrets';
export { ConfigRow, HubRow, ProjectItemRow, SecretRow, VariableRow } from './tables/config-rows';
export { LogEntryRow } from './tables/log-entry-row';
export type { LogKind } from './tables/log-entry-row';
export { PumpRow, RunRow } from './tables/run-rows';
export type { RunStatus, RunTrigger } from './tables/run-rows';
export { dropSecretsOf, readHubState, writeConfigs } from './configs';
export { findConfigChanges } from './config-history';
export { importVersions, isCopy } from './log/import-versions';
export type { ImportedVersion, Original } from './log/import-versions';
export type { ChangeFilter, ChangeOrigin, RecordedChange } from './config-history';
export type { ConfigWrites } from './configs';
export {
  findExpiredLeases,
  LeaseLost,
  releaseLease,
  renewLease,
  revokeLease,
  saveCheckpoint,
  takeLease,
  stampOf,
} from './leases';
export type { Lease } from './leases';
export { saveCompleteness } from './log/completeness';
export {
  dropDataset,
  ensureDataset,
  findDataset,
  findDatasets,
  getDataset,
  internalId,
  lockDataset,
  markPopulated,
} from './log/datasets';
export type { Dataset } from './log/datasets';
export { collectDependents, dependencyTable, dropDependencies, findSomeDependents } from './log/dependencies';
export { createIndex, findIndex, hashKey, joinKeysOf, lockIndex, saveIndexOffset } from './log/join-index';
export { KeyedOffsets, KeyTable } from './log/key-table';
export { inLists, readOffsets } from './log/read-offsets';
export { OffsetSet } from './log/offset-set';
export {
  findByKeys,
  findLatest,
  PAGE_BYTES,
  readHistory,
  readPage,
  readSparsePage,
  readVersions,
} from './log/read-versions';
export type { VersionFilter } from './log/read-versions';
export { endAt, offsetAfter, parseTime } from './log/time';
export { findAllDatasets, findOrphans, versionCountOf } from './log/datasets';
export {
  findCompactionCursors,
  findOfKind,
  lockDependencies,
  markSwept,
  removeBeyond,
  saveCompactionCursor,
  sweepDependencies,
} from './log/compaction';
export type { CompactionCursor, SweepCursor, VersionKind } from './log/compaction';
export { dropOldThroughput, readThroughput, THROUGHPUT_DAYS } from './throughput';
export { dropSomeLogEntries, dropSomeRuns, holdConfigs, takeUpkeepTurn } from './upkeep';
export { dropIndex, listIndexes } from './log/join-index';
export type { ListedIndex } from './log/join-index';
export { oneAtATime } from './one-at-a-time';
export { DiskFull, hasRoom, isPostgresAway, outageOf, PostgresAway } from './outages';
export { findPumpPlaces } from './pump-places';
export type { PumpPlace } from './pump-places';
export { findSizes } from './log/sizes';
export { addPostings, findPostings } from './search/postings';
export type { Posting } from './search/postings';
export {
  findDueForIndexing,
  findSegments,
  findWornSegment,
  isLoading,
  replaceSegments,
  takeIndexingTurn,
} from './search/segments';
export type { Segment } from './search/segments';
export * from './runsets';
export { findUnseen } from './log/unseen';
export {
  bodyOf,
  contentOf,
  entityOf,
  idOf,
  storedContentOf,
  storedId,
  textOf,
  unparsedEntityOf,
  unstoredId,
} from './log/version';
export type { Content, Version } from './log/version';
export { holdVersions, wasNotNew, writeVersions } from './log/write-versions';
export type { Change } from './log/write-versions';
export {
  addPumps,
  dropPumps,
  isPumpDisabled,
  markPumpsDisabled,
  lockPumpState,
  replacePumpState,
  savePumpState,
} from './pumps';
export {
  countLatestEndings,
  endRuns,
  markWaiting,
  noCounts,
  queueRun,
  recordPush,
  saveRunCounts,
  startQueuedRun,
} from './runs';
export type { RunCounts, RunEnding, RunRequest, StartedRun } from './runs';
export {
  beginStaging,
  findOffsets,
  findStagedOffsets,
  findStagingProgress,
  findStaging,
  saveStagingCursor,
  stagingId,
} from './staging/cursors';
export type { StagingCursor } from './staging/cursors';
export { findKeyHolders, mergeKeyTable, placeOfVersion, versionNumber } from './staging/merge-keys';
export {
  createMergeParts,
  dissolveGroups,
  findClaimed,
  findClash,
  findGroup,
  findLooseParts,
  findMergedId,
  loosenClaimants,
  saveGroups,
} from './staging/merge-parts';
export type { Group, PartId } from './staging/merge-parts';
export {
  clearFailures,
  clearPassedFailures,
  countFailures,
  findFailures,
  markFailures,
  saveFailures,
  findFailureStandings,
  type FailureStanding,
  type NewFailure,
} from './failed-entities';
export type { FailedEntity, FailureCounts, FailureState } from './failed-entities';
export { endHold, heldId, setTripped } from './log/held-versions';
export {
  addDescents,
  createLineage,
  dropLineage,
  findChildren,
  findParents,
  findStale,
  findStillGiven,
  putDescents,
  takeDescents,
} from './log/lineage';
export type { Descent } from './log/lineage';
export { InputHashes } from './log/input-hashes';
export { readSystemMemory, updateSystemMemory } from './system-memory';
export { dropOwnedDatasets } from './log/datasets';
export { forgetFailures } from './failed-entities';
export { ACCOUNT_ROLES, HELD_ROLES, listRoles, refuseUnknownRoles, setAccountRoles } from './roles';
export * from './monitoring';
export * from './backup';
export { compareMigrations, readAppliedMigrations } from './migrations/ledger';
export { logLabelOf, logLineOf } from './log-line';
export type { LogChange } from './tables/log-entry-row';
export type { Role } from './roles';
export {
  keepOnlyDenials,
  lockPermissionLists,
  readPermissionList,
  readPermissionLists,
  readPermissionsVersion,
  writePermissionList,
} from './permission-lists';
export type { PermissionList } from './permission-lists';
export { changeNetworkSettings, readNetworkSettings } from './network-settings';
export {
  findSuccessor,
  lockSealedValues,
  readSealedValues,
  replaceSealedValue,
  retireKey,
} from './sealed-values';
export type { SealedValue } from './sealed-values';
export { hasOtherUsers } from './other-users';
export { inAuditScope } from './audit-scope';
export type { AuditScope } from './audit-scope';
export { readHubUsage } from './hub-usage';
export { migrations } from './migrations';
export * from './log/slice-members';
export * from './run-slices';
export { LOCK } from './locks';
export * from './sole-turn';
export { readServerFacts } from './server-facts';
export * from './nodes';
export { prepared } from './prepared';
