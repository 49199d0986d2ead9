export { addedCatalogue, addedFunctionsIn, addFunctions, catalogue, type CatalogueEntry } from './catalogue';
export { checkTransform, compileExpression, compileTransform } from './compile';
export type { CompiledExpression, CompiledTransform, Trace } from './compile';
export { define as defineFunction, type Definition as FunctionDefinition } from './definition';
export type { Param as FunctionParam } from './definition';
export { each as functionParam, optional as optionalParam, value as valueParam } from './definition';
export {
  BY_ID,
  type Environment,
  type JoinedDatasets,
  type JoinIndex,
  SCAN,
  seededRandomBytes,
} from './environment';
export { glob } from './glob';
export { readIsoDatetime } from './functions/datetime-format';
export { countGroups, lastGroupIn } from './functions/regex';
export { compileKey, type EntityKey } from './hops/entity-key';
export { joinKeys } from './hops/indexes';
export { MemoryDatasets } from './hops/memory-datasets';
export type { Samples } from './lint';
export { addNamespaces, type Namespaces, removeNamespaces } from './naming';
export type { CompileOptions } from './parser';
export { referencePage } from './reference';
export { isTrue } from './values';
