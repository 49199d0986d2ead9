export { Catalog } from './catalog';
export type { CatalogContents } from './catalog';
export type { Compaction } from './compaction';
export type { Component } from './component';
export {
  findingsIn,
  ID_RULE,
  identify,
  InvalidConfig,
  isValidId,
  keyOf,
  labelOf,
  parseJson,
  placeIn,
  reportOn,
  refuseRepeats,
  splitConfigs,
  splitTexts,
} from './config-document';
export type { ConfigDocument } from './config-document';
export { CONFIG_FOLDERS } from './config-kinds';
export type { ConfigKind, NamedKind } from './config-kinds';
export { isZip, MAX_CONFIG_BYTES, readArchive, writeArchive } from './config-archive';
export { documentsIn, fileOf, filesOf, joinConfigs } from './config-files';
export { DEFAULT_GROUP, groupOf, inGroup } from './config-groups';
export { configSchema } from './config-schema';
export type { InputPlan, MergeKey, MergePlan } from './dataset-input';
export { asProblem, isObstacle, summarise } from './findings';
export type { Finding, FindingSummary, Severity } from './findings';
export { flowsOf, surroundingsOf } from './flows';
export type { Flow } from './flows';
export { checkKeyChanges, findPicker, type MappingConfig, pipesOfMapping } from './mapping';
export { componentsOf } from './pipe';
export type { Pipe, PipePlan } from './pipe';
export { isProject, profileFile, filesUnder, OVERRIDES_FILE, readProject, scanProject } from './project';
export type { FilledNode, NodeStep } from './node-step';
export { occasionOf, occasionsOf } from './occasions';
export type { Occasion } from './occasions';
export { STAGES } from './runset';
export type { Runset, RunsetStep, Stage } from './runset';
export type { Schedule } from './schedule';
export type { WorkingSet } from './working-set';
export { Section } from './section';
export { decodeText, readTextFile } from './text-file';
export type { Project, ProjectChoice } from './project';
export { nextCronTime } from '@tahini/sdk';
export type { PumpOptions } from './pump';
export { fillSecrets, secretsNamedIn } from './secrets';
export type { SourcePlan } from './source';
export { parseSubset } from './subset-parameter';
export type { System } from './system';
export { readTransformFile } from './transform-file';
export { isDtl } from './transforms';
export type { ConnectorStep, DtlStep, Step } from './transforms';
export { parseVariable, parseVariables, writeVariables } from './variables';
export type { Variables } from './variables';
export { publishedSchema } from './published-schema';
export type { IndexTopics } from './index-topics';
