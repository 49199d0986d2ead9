export { readEntries } from './entries';
export {
  ALL,
  describeResource,
  HUB,
  onDataset,
  onPipe,
  onSystem,
  PERMISSIONS,
  quotedResource,
  quoteOf,
  permissionsOf,
  PUBLIC_PERMISSIONS,
} from './permissions';
export type { Entry, Permission, Resource, ResourceKind } from './permissions';
export { Policy, UNLIMITED } from './policy';
export type { Passage } from './policy';
export { Rights } from './rights';
export { ANONYMOUS, EVERYONE, hasRole, isAdministrator, ROLE } from './roles';
export type { Actor } from './roles';
